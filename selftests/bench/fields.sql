-- SPDX-License-Identifier: GPL-2.0-only
-- What SQLite runs for bench_fields.py: inserts, an index, joins, grouping, sorting and updates.
CREATE TABLE customer(id INTEGER PRIMARY KEY, name TEXT, region INTEGER);
CREATE TABLE sale(id INTEGER PRIMARY KEY, customer INTEGER, amount REAL, note TEXT);
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2000)
	INSERT INTO customer SELECT i, printf('customer %d', i * 7919 % 2003), i % 17 FROM n;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
	INSERT INTO sale SELECT i, i * 104729 % 2000 + 1, i % 977 / 4.0, hex(i * i) FROM n;
CREATE INDEX sale_by_customer ON sale(customer, amount);
SELECT region, count(*), sum(amount) FROM sale JOIN customer ON customer.id = sale.customer
	GROUP BY region ORDER BY 3 DESC LIMIT 3;
SELECT name, (SELECT max(amount) FROM sale WHERE customer = customer.id) AS best FROM customer
	ORDER BY best DESC, name LIMIT 3;
SELECT count(DISTINCT substr(note, 1, 8)) FROM sale WHERE note LIKE '%33%';
UPDATE sale SET amount = amount * 1.1, note = lower(note) WHERE id % 3 = 0;
DELETE FROM sale WHERE customer % 5 = 0;
SELECT count(*), avg(amount) FROM sale;
