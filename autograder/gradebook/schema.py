"""The store's tables. Any change to them needs a new `FORMAT`, and a migration.

A record's columns are named as its fields. A JSON column holds a list or a mapping. Numbers of
points are text, which keeps them exact. Tables made `IF NOT EXISTS` are unchanged from format 1.
"""

FORMAT = 2
APPLICATION = int.from_bytes(b"numg")  # tells our files from other programs'

_PERSON = """
    id TEXT NOT NULL, name TEXT NOT NULL, ids JSON NOT NULL, "group" TEXT NOT NULL,
    submitted_at TEXT, extension TEXT, draft INTEGER NOT NULL"""
SCHEMA = f"""
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE assignments (name TEXT PRIMARY KEY, outline JSON NOT NULL, forgotten INTEGER NOT NULL);
CREATE TABLE members (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL, name TEXT NOT NULL, ids JSON NOT NULL,
    enrolled INTEGER NOT NULL, provisional INTEGER NOT NULL, former_ids JSON NOT NULL);
CREATE TABLE worksheets (assignment TEXT NOT NULL, {_PERSON});
CREATE TABLE attempts (
    number INTEGER PRIMARY KEY, assignment TEXT NOT NULL, system TEXT NOT NULL, {_PERSON},
    work TEXT NOT NULL, download TEXT NOT NULL, origin TEXT NOT NULL, received_at TEXT NOT NULL,
    late INTEGER, refusal TEXT NOT NULL, attention JSON NOT NULL, forced INTEGER NOT NULL,
    serial INTEGER NOT NULL, entries JSON NOT NULL, paths JSON NOT NULL);
CREATE INDEX attempts_by_assignment ON attempts (assignment);
CREATE TABLE matches (
    attempt INTEGER NOT NULL REFERENCES attempts, author TEXT NOT NULL,
    member INTEGER REFERENCES members, evidence TEXT NOT NULL, candidates JSON NOT NULL,
    PRIMARY KEY (attempt, author));
CREATE INDEX matches_by_member ON matches (member);
CREATE TABLE timings (
    assignment TEXT NOT NULL, participant TEXT NOT NULL, work TEXT NOT NULL, time TEXT NOT NULL);
CREATE TABLE strays (assignment TEXT NOT NULL, download TEXT NOT NULL, stray TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS works (digest TEXT PRIMARY KEY, files BLOB NOT NULL);
CREATE TABLE gradings (
    number INTEGER PRIMARY KEY, assignment TEXT NOT NULL, work TEXT NOT NULL,
    graded_at TEXT NOT NULL, digests JSON NOT NULL, status TEXT NOT NULL, score TEXT,
    questions JSON NOT NULL, file TEXT NOT NULL, attention JSON NOT NULL, skipped JSON NOT NULL);
CREATE INDEX gradings_by_work ON gradings (assignment, work);
CREATE TABLE IF NOT EXISTS results (
    grading INTEGER PRIMARY KEY REFERENCES gradings, result TEXT NOT NULL);
CREATE TABLE diagnoses (
    grading INTEGER PRIMARY KEY REFERENCES gradings, method TEXT NOT NULL, diagnosis JSON NOT NULL);
CREATE TABLE published (
    assignment TEXT NOT NULL, student TEXT NOT NULL, status TEXT NOT NULL, score TEXT,
    penalty TEXT NOT NULL, grading INTEGER REFERENCES gradings, adjustments JSON NOT NULL,
    rulings JSON NOT NULL, PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS written (digest TEXT PRIMARY KEY);
CREATE TABLE answers (
    assignment TEXT NOT NULL, work TEXT NOT NULL, question TEXT NOT NULL, state TEXT NOT NULL,
    digest TEXT NOT NULL, file TEXT NOT NULL, form TEXT NOT NULL,
    PRIMARY KEY (assignment, work, question));
CREATE TABLE blocks (digest TEXT PRIMARY KEY, blocks JSON NOT NULL);
CREATE TABLE marks (
    number INTEGER PRIMARY KEY, assignment TEXT NOT NULL, question TEXT NOT NULL,
    answer TEXT NOT NULL, items JSON NOT NULL, base TEXT, comment TEXT NOT NULL,
    marker TEXT NOT NULL, by_sheet INTEGER NOT NULL, made_at TEXT NOT NULL);
CREATE INDEX marks_by_answer ON marks (answer);
CREATE TABLE rubric_items (
    number INTEGER PRIMARY KEY, assignment TEXT NOT NULL, question TEXT NOT NULL,
    item INTEGER NOT NULL, points TEXT NOT NULL, text TEXT NOT NULL, removed INTEGER NOT NULL,
    marker TEXT NOT NULL, made_at TEXT NOT NULL);
CREATE TABLE links (name TEXT PRIMARY KEY, secret TEXT NOT NULL);
CREATE TABLE sheet_cells (
    assignment TEXT NOT NULL, question TEXT NOT NULL, answer TEXT NOT NULL, shown TEXT NOT NULL,
    sheet TEXT NOT NULL, last_mark INTEGER NOT NULL,
    PRIMARY KEY (assignment, question, answer, shown, sheet));
CREATE TABLE canvas_urls (assignment TEXT PRIMARY KEY, url TEXT NOT NULL);
CREATE TABLE canvas_deadlines (assignment TEXT NOT NULL, user TEXT NOT NULL, due TEXT NOT NULL);
CREATE TABLE sent_grades (
    url TEXT NOT NULL, user INTEGER NOT NULL, grades JSON NOT NULL, PRIMARY KEY (url, user));
PRAGMA application_id = {APPLICATION};
PRAGMA user_version = {FORMAT}
"""
