-- A store as format 1 wrote it, with invented students. Never edit it: add a file for a new format.
PRAGMA application_id = 1853189479;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE attempts (id INTEGER PRIMARY KEY, attempt TEXT NOT NULL);
INSERT INTO "attempts" VALUES(1,'{"assignment":"sums","system":"brightspace","author":{"id":"70311","name":"Zoë Park","ids":{"brightspace":"70311"},"submitted_at":"2026-02-03T21:14:00"},"work":"d58848b9dd1eb3766883f8af06027d79","download":"../download1","origin":"70311-48220 - Zoë Park - Feb 3, 2026 914 PM","received_at":"2027-01-02T13:50:22.443756Z"}');
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('setup','{"course":"../course","outlines":{"sums":{"name":"sums","title":"Sheet 0","points":{"add":"7","double":"3.0"},"digests":{"checks":"e2b9d7c2bbf92d78","reference":"4e4ea3e649801fca","settings":"0d86db128f3e733a","engine":"5b400a05b0918eb2"}}},"roster":[{"id":"1","name":"Zoë Park","ids":{"id":"1"}},{"id":"2","name":"Bo Okafor","ids":{"id":"2"}}],"strays":{"sums":{"../download1":["notes.txt is not named like the rest of this Brightspace download"]}}}');
INSERT INTO "facts" VALUES('standings','{"sums":{"1":["graded","7.0","0.0",1,[]],"2":["missing","0.0","0.0",null,[]]}}');
CREATE TABLE gradings (id INTEGER PRIMARY KEY, grading TEXT NOT NULL);
INSERT INTO "gradings" VALUES(1,'{"assignment":"sums","work":"d58848b9dd1eb3766883f8af06027d79","graded_at":"2027-01-02T13:50:24.648140Z","digests":{"checks":"e2b9d7c2bbf92d78","reference":"4e4ea3e649801fca","settings":"0d86db128f3e733a","engine":"5b400a05b0918eb2"},"status":"graded","score":"7","questions":{"add":"7","double":"0"},"file":"work.py"}');
CREATE TABLE results (grading INTEGER PRIMARY KEY REFERENCES gradings, result TEXT NOT NULL);
INSERT INTO "results" VALUES(1,'{"status":"graded","file":"work.py","questions":[{"name":"add","checks":[{"name":"small","title":"Adds.","points":"7","public":true}]},{"name":"double","checks":[{"name":"double_0","title":"Doubles.","points":"0.1","public":true,"failure":{"kind":"value","reason":"The answer is wrong.","place":{"file":"work.py","line":5,"excerpt":[[3,""],[4,""],[5,"def double(a):"],[6,"    return a"]]},"evidence":{"call":"double(1)","detail":"The answer should be 2, but is 1.","got":"1","expected":"2"}}},{"name":"double_1","title":"Doubles.","points":"0.2","public":true,"failure":{"kind":"value","reason":"The answer is wrong.","place":{"file":"work.py","line":5,"excerpt":[[3,""],[4,""],[5,"def double(a):"],[6,"    return a"]]},"evidence":{"call":"double(2)","detail":"The answer should be 4, but is 2.","got":"2","expected":"4"}}},{"name":"double_2","title":"Doubles.","points":"2.7","public":true,"failure":{"kind":"value","reason":"The answer is wrong.","place":{"file":"work.py","line":5,"excerpt":[[3,""],[4,""],[5,"def double(a):"],[6,"    return a"]]},"evidence":{"call":"double(3)","detail":"The answer should be 6, but is 3.","got":"3","expected":"6"}}}],"outputs":"97a59d481856"}]}');
CREATE TABLE works (digest TEXT PRIMARY KEY, files BLOB NOT NULL);
INSERT INTO "works" VALUES('d58848b9dd1eb3766883f8af06027d79',X'78016B5C5E9E5F94AD575079C42E25354D213125452351472149D38A4B01088A524B4A8BF2141215B41592B8B8B8402A52F24B9372523512D1547001006EE41618');
CREATE TABLE written (digest TEXT PRIMARY KEY);
INSERT INTO "written" VALUES('c453260a0c8377c004ee3953a6506058');
INSERT INTO "written" VALUES('89add56a0fe9b0b92a6936f875b38490');
COMMIT;
