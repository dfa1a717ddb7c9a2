import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * Carries out the orders of a run's master, one a line: "ask SLOT", "survey", "release ID" and
 * "finish RUN_STATE". An answer is any number of "lease ID SLOT STATE REASON", and then "done" or
 * "failed REASON". Within a reason, a carriage return stands for a line end.
 *
 * <p>At the end of its input it leaves the application as it is, for the next broker to take up.
 * YARN ends an application that none does.
 */
public class Broker {
    private final Configuration conf;
    private final Application application;
    private final PrintStream answers;
    private Leases leases;

    private Broker(Configuration conf, PrintStream answers) {
        this.conf = conf;
        this.answers = answers;
        application = new Application(conf);
    }

    public static void main(String[] settings) throws Exception {
        PrintStream answers = new PrintStream(System.out, true, "UTF-8");
        System.setOut(System.err);
        Configuration conf = configure(settings);
        // A killed master's broker may still be carrying out its last order.
        try (RandomAccessFile file = new RandomAccessFile(conf.getRaw("darn.folder") + "/lock", "rw");
                FileLock turn = file.getChannel().lock()) {
            Broker broker = new Broker(conf, answers);
            BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
            for (String order; (order = orders.readLine()) != null; ) broker.answer(order);
        }
        Runtime.getRuntime().halt(0);
    }

    private static Configuration configure(String[] settings) {
        Configuration conf = new YarnConfiguration();
        // By default a client keeps trying for many minutes, and says nothing.
        conf.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 30000);
        conf.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_RETRY_INTERVAL_MS, 10000);
        conf.setLong(YarnConfiguration.CLIENT_NM_CONNECT_MAX_WAIT_MS, 10000);
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            conf.set(parts[0], parts[1]);
        }
        return conf;
    }

    private void answer(String order) {
        try {
            obey(order.split(" "));
            answers.println("done");
        } catch (Exception failure) {
            answers.println("failed " + oneLine(describe(failure)));
        }
    }

    private void obey(String[] words) throws Exception {
        if (leases == null && application.resume()) leases = new Leases(conf, application);
        switch (words[0]) {
            case "ask":
                if (leases == null || application.ending() != null) {
                    leases = null;
                    new Shipment(conf).upload();
                    application.submit();
                    leases = new Leases(conf, application);
                }
                tell(leases.ask(Integer.parseInt(words[1])));
                break;
            case "survey":
                if (leases == null) break;
                leases.survey().forEach(this::tell);
                if (!application.isOpen()) leases = null;
                break;
            case "release":
                if (leases != null) leases.release(Long.parseLong(words[1]));
                break;
            default:
                leases = null;
                application.finish(words[1]);
                new Shipment(conf).removeSecret();
        }
    }

    private void tell(Leases.Lease lease) {
        answers.println(
                "lease " + lease.id + " " + lease.slot() + " " + lease.state.ordinal() + " "
                        + oneLine(lease.reason));
    }

    /** A remote failure's message ends with the server's stack, which is of no use to the user. */
    static String describe(Exception failure) {
        String text = failure.getMessage() == null ? failure.toString() : failure.getMessage();
        return text.split("\n\tat ", 2)[0];
    }

    private static String oneLine(String text) {
        return text.trim().replaceAll("\\s*\n", "\r");
    }
}
