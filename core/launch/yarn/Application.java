import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ApplicationTimeoutType;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.util.Records;

/** The run's application. It is found by its tag, and taken up again with a saved token. */
class Application {
    private static final String TYPE = "darn";
    private static final EnumSet<YarnApplicationState> LIVE =
            EnumSet.range(YarnApplicationState.NEW, YarnApplicationState.RUNNING);

    private final Configuration conf;
    private final YarnClient yarn = YarnClient.createYarnClient();
    private final String name;
    private final File tokenFile;
    private ApplicationId id;

    /** Null unless the application is open. */
    AMRMClient<AMRMClient.ContainerRequest> scheduler;
    /** The containers that it had when it was opened. */
    List<Container> inherited;

    Application(Configuration conf) {
        this.conf = conf;
        name = conf.getRaw("darn.name");
        tokenFile = new File(conf.getRaw("darn.folder"), "token");
        yarn.init(conf);
        yarn.start();
    }

    boolean isOpen() {
        return scheduler != null;
    }

    /** False if there is none, or only one that cannot be taken up and has now been killed. */
    boolean resume() throws Exception {
        if (!tokenFile.exists()) return false;
        List<ApplicationReport> live = findLive();
        if (live.size() == 1) {
            id = live.get(0).getApplicationId();
            try {
                Credentials saved = Credentials.readTokenStorageFile(tokenFile, conf);
                UserGroupInformation.getCurrentUser().addCredentials(saved);
                register();
                return true;
            } catch (IOException | YarnException refusal) {
                refusal.printStackTrace();
            }
        }
        abolish();
        return false;
    }

    void submit() throws Exception {
        abolish();
        id = yarn.submitApplication(describe());
        Token<?> token;
        while ((token = yarn.getAMRMToken(id)) == null) {
            String ending = ending();
            if (ending != null) throw new YarnException(ending);
            Thread.sleep(100);
        }
        // In this order, a token that YARN sends later takes this one's place.
        UserGroupInformation.getCurrentUser().addToken(token);
        token.setService(ClientRMProxy.getAMRMTokenService(conf));
        saveToken();
        register();
    }

    AllocateResponse heartbeat() throws Exception {
        AllocateResponse response = scheduler.allocate(0);
        if (response.getAMRMToken() != null) saveToken();
        return response;
    }

    /** Why the application has ended, which closes it; null if it has not. */
    String ending() throws Exception {
        ApplicationReport report = yarn.getApplicationReport(id);
        if (LIVE.contains(report.getYarnApplicationState())) return null;
        close();
        return id + " is " + report.getYarnApplicationState() + ": " + report.getDiagnostics();
    }

    void finish(String runState) throws Exception {
        if (isOpen() && ending() == null) {
            scheduler.unregisterApplicationMaster(statusOf(runState), "the run is " + runState, null);
        }
        abolish();
    }

    /** A run that has only given its workers back, such as a held one, has no outcome yet. */
    private static FinalApplicationStatus statusOf(String runState) {
        switch (runState) {
            case "done":
                return FinalApplicationStatus.SUCCEEDED;
            case "failed":
                return FinalApplicationStatus.FAILED;
            case "cancelled":
                return FinalApplicationStatus.KILLED;
            default:
                return FinalApplicationStatus.ENDED;
        }
    }

    /** Kills whatever is left under the run's name. */
    private void abolish() throws Exception {
        close();
        for (ApplicationReport report : findLive()) yarn.killApplication(report.getApplicationId());
        Files.deleteIfExists(tokenFile.toPath());
    }

    private void close() {
        if (isOpen()) scheduler.stop();
        scheduler = null;
    }

    private List<ApplicationReport> findLive() throws Exception {
        return yarn.getApplications(Collections.singleton(TYPE), LIVE, Collections.singleton(name));
    }

    private ApplicationSubmissionContext describe() throws Exception {
        ApplicationSubmissionContext context =
                yarn.createApplication().getApplicationSubmissionContext();
        context.setApplicationName(name);
        context.setApplicationType(TYPE);
        context.setApplicationTags(Collections.singleton(name));
        context.setUnmanagedAM(true);
        context.setKeepContainersAcrossApplicationAttempts(true);
        context.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
        context.setNodeLabelExpression(conf.getRaw("darn.node-label"));
        if (!conf.getRaw("darn.queue").isEmpty()) context.setQueue(conf.getRaw("darn.queue"));
        if (conf.getRaw("darn.priority") != null) {
            context.setPriority(Priority.newInstance(conf.getInt("darn.priority", 0)));
        }
        long seconds = conf.getLong("darn.seconds", 0);
        if (seconds > 0) {
            context.setApplicationTimeouts(
                    Collections.singletonMap(ApplicationTimeoutType.LIFETIME, seconds));
        }
        return context;
    }

    private void register() throws Exception {
        AMRMClient<AMRMClient.ContainerRequest> client = AMRMClient.createAMRMClient();
        // A connection that lingered would present this application's token for the next one.
        Configuration brief = new Configuration(conf);
        brief.setInt("ipc.client.connection.maxidletime", 0);
        client.init(brief);
        client.start();
        inherited = client.registerApplicationMaster("", -1, "").getContainersFromPreviousAttempts();
        scheduler = client;
    }

    private void saveToken() throws IOException {
        DataOutputBuffer bytes = new DataOutputBuffer();
        UserGroupInformation.getCurrentUser().getCredentials().writeTokenStorageToStream(bytes);
        Path draft = Files.createTempFile(tokenFile.toPath().getParent(), "token", "");
        Files.write(draft, Arrays.copyOf(bytes.getData(), bytes.getLength()));
        Files.move(draft, tokenFile.toPath(), StandardCopyOption.ATOMIC_MOVE);
    }
}
