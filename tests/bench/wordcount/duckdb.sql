COPY (
    SELECT word, count(*)
    FROM (
        SELECT unnest(string_split(line, ' ')) AS word
        FROM read_csv(getenv('INPUT'), columns = {line: 'VARCHAR'}, delim = '\t',
                      header = false, quote = '', escape = '', auto_detect = false)
    )
    GROUP BY word
    ORDER BY word
) TO (getenv('OUTPUT')) (FORMAT csv, DELIMITER '\t', HEADER false);
