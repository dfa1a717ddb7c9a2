COPY (SELECT 1 WHERE false) TO (getenv('OUTPUT')) (FORMAT csv, HEADER false);
