COPY (
    SELECT name, count(*)
    FROM read_csv(getenv('INPUT'), columns = {region: 'VARCHAR', name: 'VARCHAR', stamp: 'BIGINT'},
                  delim = ' ', header = false, quote = '', escape = '', auto_detect = false)
    WHERE region = 'Abruzzo' AND stamp > 1520000000
    GROUP BY name
    ORDER BY name
) TO (getenv('OUTPUT')) (FORMAT csv, DELIMITER '\t', HEADER false);
