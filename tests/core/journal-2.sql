-- A journal of format 2. People have these on disk: add a new file for a new format, never edit this one.
-- :store stands for the store's folder, as bytes.
PRAGMA user_version = 2;
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT, at REAL NOT NULL, title TEXT NOT NULL,
    actor TEXT NOT NULL, state TEXT NOT NULL, undoes INTEGER, size INTEGER NOT NULL);
CREATE TABLE files (
    change INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    root BLOB NOT NULL, path BLOB NOT NULL, before BLOB, after BLOB);
CREATE INDEX files_by_change ON files (change);
CREATE TABLE forms (
    change INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    root BLOB NOT NULL, path BLOB NOT NULL, mode INTEGER NOT NULL, link BLOB NOT NULL,
    PRIMARY KEY (change, root, path));
CREATE TABLE folders (
    change INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE, path BLOB NOT NULL);
CREATE TABLE declines (
    tier TEXT NOT NULL, name TEXT NOT NULL, path BLOB NOT NULL, kind TEXT NOT NULL,
    tag TEXT NOT NULL, text_hash TEXT NOT NULL, change INTEGER,
    PRIMARY KEY (tier, name, path, kind, tag));
CREATE TABLE kept (
    tier TEXT NOT NULL, name TEXT NOT NULL, path BLOB NOT NULL, checksum TEXT NOT NULL,
    PRIMARY KEY (tier, name, path));

INSERT INTO changes VALUES (1, 1700000000.0, 'Move b.md to new', 'person', 'done', NULL, 8);
INSERT INTO files VALUES (1, :store, CAST('b.md' AS BLOB), X'2320420A', NULL);
INSERT INTO files VALUES (1, :store, CAST('new/b.md' AS BLOB), NULL, X'2320420A');
INSERT INTO forms VALUES (1, :store, CAST('b.md' AS BLOB), 384, X'');
INSERT INTO forms VALUES (1, :store, CAST('new/b.md' AS BLOB), 384, X'');
INSERT INTO folders VALUES (1, CAST(:store || '/new' AS BLOB));
INSERT INTO declines VALUES ('repo', 'shop', CAST('a.md' AS BLOB), 'missing', 'redis',
    'b2e77fbb5f564e2145071c75ac6a7d56478cf3ef696e5100f53378a7bb185750', NULL);
