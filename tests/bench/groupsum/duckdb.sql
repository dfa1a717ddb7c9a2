COPY (
    SELECT key, sum(amount)
    FROM read_csv(getenv('INPUT'), columns = {key: 'VARCHAR', amount: 'INTEGER'}, delim = '\t',
                  header = false, quote = '', escape = '', auto_detect = false)
    GROUP BY key
    ORDER BY key
) TO (getenv('OUTPUT')) (FORMAT csv, DELIMITER '\t', HEADER false);
