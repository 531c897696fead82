-- A store as release 59da520 wrote it, dumped. The students are invented.
PRAGMA application_id = 1853189479;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE answers (
    assignment TEXT NOT NULL, work TEXT NOT NULL, question TEXT NOT NULL, state TEXT NOT NULL,
    digest TEXT NOT NULL, file TEXT NOT NULL, form TEXT NOT NULL,
    PRIMARY KEY (assignment, work, question));
INSERT INTO "answers" VALUES('sums','716f53d37d3af10efbf6289ead5aac55','why','found','f2f104833ea99daa16594704','work.py','10ec0a6b4064fe84');
INSERT INTO "answers" VALUES('sums','716f53d37d3af10efbf6289ead5aac55','how','found','65664f7bc83a37f0c34e6aef','work.py','10ec0a6b4064fe84');
INSERT INTO "answers" VALUES('sums','bc5ec33a7c8c9a3a7e90304723fe8b25','why','found','ee42f66686288eb8112b736e','work.py','10ec0a6b4064fe84');
INSERT INTO "answers" VALUES('sums','bc5ec33a7c8c9a3a7e90304723fe8b25','how','blank','blank','','10ec0a6b4064fe84');
INSERT INTO "answers" VALUES('sums','d0fa4cad0958dff038fb50054cf8df2b','why','found','f2f104833ea99daa16594704','work.py','10ec0a6b4064fe84');
INSERT INTO "answers" VALUES('sums','d0fa4cad0958dff038fb50054cf8df2b','how','blank','blank','','10ec0a6b4064fe84');
INSERT INTO "answers" VALUES('sums','61677854a57d30dd47d047c10e66d280','why','found','f2f104833ea99daa16594704','work.py','10ec0a6b4064fe84');
INSERT INTO "answers" VALUES('sums','61677854a57d30dd47d047c10e66d280','how','blank','blank','','10ec0a6b4064fe84');
CREATE TABLE assignments (name TEXT PRIMARY KEY, outline JSON NOT NULL, forgotten INTEGER NOT NULL);
INSERT INTO "assignments" VALUES('sums','{"name":"sums","title":"Sheet 0","points":{"add":"7","double":"3.0"},"digests":{"checks":"e2b9d7c2bbf92d78","reference":"4e4ea3e649801fca","settings":"ef38e904a65e58d7","engine":"212ba6488bb64782","installed versions":"2a03d1b6973b699d"},"written":{"why":"4.0","how":"1.0"}}',0);
INSERT INTO "assignments" VALUES('last_sums','{"name":"last_sums","title":"Sheet 2","points":{"add":"7","double":"3.0"},"digests":{"checks":"e2b9d7c2bbf92d78","reference":"4e4ea3e649801fca","settings":"d4774ad135475b8b","engine":"212ba6488bb64782","installed versions":"2a03d1b6973b699d"},"written":{}}',1);
INSERT INTO "assignments" VALUES('more_sums','{"name":"more_sums","title":"Sheet 1","points":{"add":"7","double":"3.0"},"digests":{"checks":"e2b9d7c2bbf92d78","reference":"4e4ea3e649801fca","settings":"d4774ad135475b8b","engine":"212ba6488bb64782","installed versions":"2a03d1b6973b699d"},"written":{}}',0);
CREATE TABLE attempts (
    number INTEGER PRIMARY KEY, assignment TEXT NOT NULL, system TEXT NOT NULL, 
    id TEXT NOT NULL, name TEXT NOT NULL, ids JSON NOT NULL, "group" TEXT NOT NULL,
    submitted_at TEXT, extension TEXT, draft INTEGER NOT NULL,
    work TEXT NOT NULL, download TEXT NOT NULL, origin TEXT NOT NULL, received_at TEXT NOT NULL,
    late INTEGER, refusal TEXT NOT NULL, attention JSON NOT NULL, forced INTEGER NOT NULL,
    serial INTEGER NOT NULL, entries JSON NOT NULL, paths JSON NOT NULL);
INSERT INTO "attempts" VALUES(1,'sums','canvas','40117','Quill, Ada','{"canvas":"40117"}','','2026-02-03T20:00:00Z',NULL,0,'716f53d37d3af10efbf6289ead5aac55','http://127.0.0.1:34733/courses/1/assignments/5','40117_9000_work.py','2027-01-04T17:14:08.850367Z',NULL,'','[]',0,9000,'["40117_9000_work.py"]','["work.py"]');
INSERT INTO "attempts" VALUES(2,'sums','canvas','40160','Okafor, Bo','{"canvas":"40160"}','','2026-02-03T20:00:00Z',NULL,0,'d0fa4cad0958dff038fb50054cf8df2b','http://127.0.0.1:34733/courses/1/assignments/5','40160_9001_work.py','2027-01-04T17:14:08.850367Z',NULL,'','[]',0,9001,'["40160_9001_work.py"]','["work.py"]');
INSERT INTO "attempts" VALUES(3,'sums','canvas','40160','Okafor, Bo','{"canvas":"40160"}','','2026-02-03T21:00:00Z',NULL,0,'61677854a57d30dd47d047c10e66d280','http://127.0.0.1:34733/courses/1/assignments/5','40160_9002_work.py','2027-01-04T17:14:08.850367Z',NULL,'','[]',0,9002,'["40160_9002_work.py"]','["work.py"]');
INSERT INTO "attempts" VALUES(4,'sums','canvas','40152','Park, Zoë','{"canvas":"40152"}','','2026-02-04T15:00:00Z',NULL,0,'bc5ec33a7c8c9a3a7e90304723fe8b25','http://127.0.0.1:34733/courses/1/assignments/5','40152_9003_work.py','2027-01-04T17:14:08.850367Z',NULL,'','[]',0,9003,'["40152_9003_work.py"]','["work.py"]');
INSERT INTO "attempts" VALUES(5,'more_sums','moodle','11','Ada Quill','{"moodle":"11"}','',NULL,NULL,0,'71f58a64e755f45e6391c5633b0be8b7','../download1','Ada Quill_11_assignsubmission_file','2027-01-04T17:14:13.621928Z',NULL,'','[]',0,0,'["Ada Quill_11_assignsubmission_file"]','["work.py"]');
INSERT INTO "attempts" VALUES(6,'more_sums','moodle','12','Bo Okafor','{"moodle":"12"}','',NULL,NULL,0,'d58848b9dd1eb3766883f8af06027d79','../download1','Bo Okafor_12_assignsubmission_file','2027-01-04T17:14:13.621928Z',NULL,'','[]',0,0,'["Bo Okafor_12_assignsubmission_file"]','["work.py"]');
INSERT INTO "attempts" VALUES(7,'last_sums','canvas','40117','quillada','{"canvas":"40117"}','',NULL,NULL,0,'71f58a64e755f45e6391c5633b0be8b7','../download2','quillada_40117_9940117_work.py','2027-01-04T17:14:15.059666Z',0,'','[]',0,9940117,'["quillada_40117_9940117_work.py"]','["work.py"]');
CREATE TABLE blocks (digest TEXT PRIMARY KEY, blocks JSON NOT NULL);
INSERT INTO "blocks" VALUES('65664f7bc83a37f0c34e6aef','[["markdown","By hand."]]');
INSERT INTO "blocks" VALUES('ee42f66686288eb8112b736e','[["markdown","It just is."]]');
INSERT INTO "blocks" VALUES('f2f104833ea99daa16594704','[["markdown","Order does not matter."]]');
CREATE TABLE canvas_deadlines (assignment TEXT NOT NULL, user TEXT NOT NULL, due TEXT NOT NULL);
INSERT INTO "canvas_deadlines" VALUES('sums','40117','2026-02-04T04:59:00Z');
INSERT INTO "canvas_deadlines" VALUES('sums','40160','2026-02-04T04:59:00Z');
INSERT INTO "canvas_deadlines" VALUES('sums','40152','2026-02-04T04:59:00Z');
INSERT INTO "canvas_deadlines" VALUES('sums','40171','2026-02-04T04:59:00Z');
INSERT INTO "canvas_deadlines" VALUES('sums','40999','2026-02-04T04:59:00Z');
CREATE TABLE canvas_urls (assignment TEXT PRIMARY KEY, url TEXT NOT NULL);
INSERT INTO "canvas_urls" VALUES('sums','http://127.0.0.1:34733/courses/1/assignments/5');
CREATE TABLE diagnoses (
    grading INTEGER PRIMARY KEY REFERENCES gradings, method TEXT NOT NULL, diagnosis JSON NOT NULL);
INSERT INTO "diagnoses" VALUES(2,'382ed8029071a31d','{"findings":{"double":[{"experiment":"repair","text":"A small change to line 6 makes every check of this question pass. Look at an operator.","places":[{"file":"work.py","line":6,"excerpt":[[4,""],[5,"def double(a):"],[6,"    return 2 + a"],[7,""]]}],"edits":["-    return 2 + a\n+    return 2 * a"]}]}}');
INSERT INTO "diagnoses" VALUES(3,'382ed8029071a31d','{}');
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "facts" VALUES('course','../course');
CREATE TABLE gradings (
    number INTEGER PRIMARY KEY, assignment TEXT NOT NULL, work TEXT NOT NULL,
    graded_at TEXT NOT NULL, digests JSON NOT NULL, status TEXT NOT NULL, score TEXT,
    questions JSON NOT NULL, file TEXT NOT NULL, attention JSON NOT NULL, skipped JSON NOT NULL);
INSERT INTO "gradings" VALUES(1,'sums','716f53d37d3af10efbf6289ead5aac55','2027-01-04T17:14:10.137645Z','{"checks":"e2b9d7c2bbf92d78","reference":"4e4ea3e649801fca","settings":"ef38e904a65e58d7","engine":"212ba6488bb64782","installed versions":"2a03d1b6973b699d"}','graded','10.0','{"add":"7","double":"3.0"}','work.py','[]','[]');
INSERT INTO "gradings" VALUES(2,'sums','61677854a57d30dd47d047c10e66d280','2027-01-04T17:14:10.208589Z','{"checks":"e2b9d7c2bbf92d78","reference":"4e4ea3e649801fca","settings":"ef38e904a65e58d7","engine":"212ba6488bb64782","installed versions":"2a03d1b6973b699d"}','graded','7.2','{"add":"7","double":"0.2"}','work.py','[]','[]');
INSERT INTO "gradings" VALUES(3,'sums','bc5ec33a7c8c9a3a7e90304723fe8b25','2027-01-04T17:14:10.267597Z','{"checks":"e2b9d7c2bbf92d78","reference":"4e4ea3e649801fca","settings":"ef38e904a65e58d7","engine":"212ba6488bb64782","installed versions":"2a03d1b6973b699d"}','graded','3.0','{"add":"0","double":"3.0"}','work.py','[]','[]');
INSERT INTO "gradings" VALUES(4,'more_sums','71f58a64e755f45e6391c5633b0be8b7','2027-01-04T17:14:14.789543Z','{"checks":"e2b9d7c2bbf92d78","reference":"4e4ea3e649801fca","settings":"d4774ad135475b8b","engine":"212ba6488bb64782","installed versions":"2a03d1b6973b699d"}','graded','10.0','{"add":"7","double":"3.0"}','work.py','[]','[]');
INSERT INTO "gradings" VALUES(5,'more_sums','d58848b9dd1eb3766883f8af06027d79','2027-01-04T17:14:14.847913Z','{"checks":"e2b9d7c2bbf92d78","reference":"4e4ea3e649801fca","settings":"d4774ad135475b8b","engine":"212ba6488bb64782","installed versions":"2a03d1b6973b699d"}','graded','7','{"add":"7","double":"0"}','work.py','[]','[]');
INSERT INTO "gradings" VALUES(6,'last_sums','71f58a64e755f45e6391c5633b0be8b7','2027-01-04T17:14:15.915107Z','{"checks":"e2b9d7c2bbf92d78","reference":"4e4ea3e649801fca","settings":"d4774ad135475b8b","engine":"212ba6488bb64782","installed versions":"2a03d1b6973b699d"}','graded','10.0','{"add":"7","double":"3.0"}','work.py','[]','[]');
CREATE TABLE links (name TEXT PRIMARY KEY, secret TEXT NOT NULL);
INSERT INTO "links" VALUES('Ada','invented');
INSERT INTO "links" VALUES('Bo','');
CREATE TABLE marks (
    number INTEGER PRIMARY KEY, assignment TEXT NOT NULL, question TEXT NOT NULL,
    answer TEXT NOT NULL, items JSON NOT NULL, base TEXT, comment TEXT NOT NULL,
    marker TEXT NOT NULL, by_sheet INTEGER NOT NULL, made_at TEXT NOT NULL);
INSERT INTO "marks" VALUES(1,'sums','why','ee42f66686288eb8112b736e','[2,4]',NULL,'Say why.','Ada',0,'2027-01-04T17:14:12.687836Z');
INSERT INTO "marks" VALUES(2,'sums','why','f2f104833ea99daa16594704/40117','[]','4','','Ada',1,'2027-01-04T17:14:12.842514Z');
INSERT INTO "marks" VALUES(3,'sums','why','f2f104833ea99daa16594704/40160','[]','2.5','','Ada',1,'2027-01-04T17:14:12.842522Z');
INSERT INTO "marks" VALUES(4,'sums','how','65664f7bc83a37f0c34e6aef','[]','1','','Ada',1,'2027-01-04T17:14:13.047683Z');
CREATE TABLE matches (
    attempt INTEGER NOT NULL REFERENCES attempts, author TEXT NOT NULL,
    member INTEGER REFERENCES members, evidence TEXT NOT NULL, candidates JSON NOT NULL,
    PRIMARY KEY (attempt, author));
INSERT INTO "matches" VALUES(1,'40117',1,'the Canvas id 40117','[]');
INSERT INTO "matches" VALUES(2,'40160',2,'the Canvas id 40160','[]');
INSERT INTO "matches" VALUES(3,'40160',2,'the Canvas id 40160','[]');
INSERT INTO "matches" VALUES(4,'40152',3,'the Canvas id 40152','[]');
INSERT INTO "matches" VALUES(5,'11',1,'the name Ada Quill','[]');
INSERT INTO "matches" VALUES(6,'12',2,'the name Bo Okafor','[]');
INSERT INTO "matches" VALUES(7,'40117',1,'the Canvas id 40117','[]');
CREATE TABLE members (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL, name TEXT NOT NULL, ids JSON NOT NULL,
    enrolled INTEGER NOT NULL, provisional INTEGER NOT NULL, former_ids JSON NOT NULL);
INSERT INTO "members" VALUES(1,'40117','Quill, Ada','{"canvas":"40117","sid":"0040117","username":"u40117"}',1,0,'[]');
INSERT INTO "members" VALUES(2,'40160','Okafor, Bo','{"canvas":"40160","sid":"0040160","username":"u40160"}',1,0,'[]');
INSERT INTO "members" VALUES(3,'40152','Park, Zoë','{"canvas":"40152","sid":"0040152","username":"u40152"}',1,0,'[]');
INSERT INTO "members" VALUES(4,'40171','Kim, Alex','{"canvas":"40171","sid":"0040171","username":"u40171"}',1,0,'[]');
CREATE TABLE published (
    assignment TEXT NOT NULL, student TEXT NOT NULL, status TEXT NOT NULL, score TEXT,
    penalty TEXT NOT NULL, grading INTEGER REFERENCES gradings, adjustments JSON NOT NULL,
    rulings JSON NOT NULL, PRIMARY KEY (assignment, student));
INSERT INTO "published" VALUES('sums','40171','missing','0.0','0.0',NULL,'[]','[]');
INSERT INTO "published" VALUES('sums','40160','graded','9.7','0.0',2,'[]','[]');
INSERT INTO "published" VALUES('sums','40117','graded','15.0','0.0',1,'[]','[]');
INSERT INTO "published" VALUES('more_sums','40152','missing','0.0','0.0',NULL,'[]','["double is worth 6 instead of 3"]');
INSERT INTO "published" VALUES('more_sums','40160','graded','5.7000','1.3',5,'[]','["double is worth 6 instead of 3"]');
INSERT INTO "published" VALUES('more_sums','40171','missing','0.0','0.0',NULL,'[]','["double is worth 6 instead of 3"]');
INSERT INTO "published" VALUES('more_sums','40117','graded','11.7000','1.3',4,'["handed in at 2026-02-04 09:00 EST"]','["double is worth 6 instead of 3"]');
INSERT INTO "published" VALUES('sums','40152','graded','4.0','1.5',3,'["+1 point"]','[]');
CREATE TABLE results (
    grading INTEGER PRIMARY KEY REFERENCES gradings, result TEXT NOT NULL);
INSERT INTO "results" VALUES(1,'{"status":"graded","file":"work.py","questions":[{"name":"add","checks":[{"name":"small","title":"Adds.","points":"7","public":true}]},{"name":"double","checks":[{"name":"double_0","title":"Doubles.","points":"0.1","public":true},{"name":"double_1","title":"Doubles.","points":"0.2","public":true},{"name":"double_2","title":"Doubles.","points":"2.7","public":true}]}]}');
INSERT INTO "results" VALUES(2,'{"status":"graded","file":"work.py","questions":[{"name":"add","checks":[{"name":"small","title":"Adds.","points":"7","public":true}]},{"name":"double","checks":[{"name":"double_0","title":"Doubles.","points":"0.1","public":true,"failure":{"kind":"value","reason":"The answer is wrong.","place":{"file":"work.py","line":5,"excerpt":[[5,"def double(a):"],[6,"    return 2 + a"]]},"evidence":{"call":"double(1)","detail":"The answer should be 2, but is 3.","got":"3","expected":"2"},"earned":"0"}},{"name":"double_1","title":"Doubles.","points":"0.2","public":true},{"name":"double_2","title":"Doubles.","points":"2.7","public":true,"failure":{"kind":"value","reason":"The answer is wrong.","place":{"file":"work.py","line":5,"excerpt":[[5,"def double(a):"],[6,"    return 2 + a"]]},"evidence":{"call":"double(3)","detail":"The answer should be 6, but is 5.","got":"5","expected":"6"},"earned":"0"}}],"outputs":"9b38abd8ffce"}]}');
INSERT INTO "results" VALUES(3,'{"status":"graded","file":"work.py","questions":[{"name":"add","checks":[{"name":"small","title":"Adds.","points":"7","public":true,"failure":{"kind":"value","reason":"The answer is wrong.","place":{"file":"work.py","line":1,"excerpt":[[1,"def add(a, b):"],[2,"    return -1"]]},"evidence":{"call":"add(1, 2)","detail":"it differs.","got":"-1","expected":"3"},"earned":"0"}}],"outputs":"c95efbebbacc"},{"name":"double","checks":[{"name":"double_0","title":"Doubles.","points":"0.1","public":true},{"name":"double_1","title":"Doubles.","points":"0.2","public":true},{"name":"double_2","title":"Doubles.","points":"2.7","public":true}]}]}');
INSERT INTO "results" VALUES(4,'{"status":"graded","file":"work.py","questions":[{"name":"add","checks":[{"name":"small","title":"Adds.","points":"7","public":true}]},{"name":"double","checks":[{"name":"double_0","title":"Doubles.","points":"0.1","public":true},{"name":"double_1","title":"Doubles.","points":"0.2","public":true},{"name":"double_2","title":"Doubles.","points":"2.7","public":true}]}]}');
INSERT INTO "results" VALUES(5,'{"status":"graded","file":"work.py","questions":[{"name":"add","checks":[{"name":"small","title":"Adds.","points":"7","public":true}]},{"name":"double","checks":[{"name":"double_0","title":"Doubles.","points":"0.1","public":true,"failure":{"kind":"value","reason":"The answer is wrong.","place":{"file":"work.py","line":5,"excerpt":[[5,"def double(a):"],[6,"    return a"]]},"evidence":{"call":"double(1)","detail":"The answer should be 2, but is 1.","got":"1","expected":"2"},"earned":"0"}},{"name":"double_1","title":"Doubles.","points":"0.2","public":true,"failure":{"kind":"value","reason":"The answer is wrong.","place":{"file":"work.py","line":5,"excerpt":[[5,"def double(a):"],[6,"    return a"]]},"evidence":{"call":"double(2)","detail":"The answer should be 4, but is 2.","got":"2","expected":"4"},"earned":"0"}},{"name":"double_2","title":"Doubles.","points":"2.7","public":true,"failure":{"kind":"value","reason":"The answer is wrong.","place":{"file":"work.py","line":5,"excerpt":[[5,"def double(a):"],[6,"    return a"]]},"evidence":{"call":"double(3)","detail":"The answer should be 6, but is 3.","got":"3","expected":"6"},"earned":"0"}}],"outputs":"97a59d481856"}]}');
INSERT INTO "results" VALUES(6,'{"status":"graded","file":"work.py","questions":[{"name":"add","checks":[{"name":"small","title":"Adds.","points":"7","public":true}]},{"name":"double","checks":[{"name":"double_0","title":"Doubles.","points":"0.1","public":true},{"name":"double_1","title":"Doubles.","points":"0.2","public":true},{"name":"double_2","title":"Doubles.","points":"2.7","public":true}]}]}');
CREATE TABLE rubric_items (
    number INTEGER PRIMARY KEY, assignment TEXT NOT NULL, question TEXT NOT NULL,
    item INTEGER NOT NULL, points TEXT NOT NULL, text TEXT NOT NULL, removed INTEGER NOT NULL,
    marker TEXT NOT NULL, made_at TEXT NOT NULL);
INSERT INTO "rubric_items" VALUES(1,'sums','why',1,'3','Says why',0,'the rubric''s file','2027-01-04T17:14:10.120115Z');
INSERT INTO "rubric_items" VALUES(2,'sums','why',2,'1','Gives an example',0,'the rubric''s file','2027-01-04T17:14:10.120134Z');
INSERT INTO "rubric_items" VALUES(3,'sums','why',3,'-1','Vague',0,'the rubric''s file','2027-01-04T17:14:10.120138Z');
INSERT INTO "rubric_items" VALUES(4,'sums','why',4,'0.5','Brief',0,'Ada','2027-01-04T17:14:12.687426Z');
CREATE TABLE sent_grades (
    url TEXT NOT NULL, user INTEGER NOT NULL, grades JSON NOT NULL, PRIMARY KEY (url, user));
INSERT INTO "sent_grades" VALUES('http://127.0.0.1:34733/courses/1/assignments/5',40117,'["20"]');
INSERT INTO "sent_grades" VALUES('http://127.0.0.1:34733/courses/1/assignments/5',40152,'["4"]');
INSERT INTO "sent_grades" VALUES('http://127.0.0.1:34733/courses/1/assignments/5',40160,'["12.93"]');
CREATE TABLE sheet_cells (
    assignment TEXT NOT NULL, question TEXT NOT NULL, answer TEXT NOT NULL, shown TEXT NOT NULL,
    sheet TEXT NOT NULL, last_mark INTEGER NOT NULL,
    PRIMARY KEY (assignment, question, answer, shown, sheet));
INSERT INTO "sheet_cells" VALUES('sums','why','f2f104833ea99daa16594704','36a9e7f1c95b82ff','marks',1);
INSERT INTO "sheet_cells" VALUES('sums','why','f2f104833ea99daa16594704/40117','0b0bd7ca2acebad2','marks',3);
INSERT INTO "sheet_cells" VALUES('sums','why','ee42f66686288eb8112b736e','83a2aa5cc9fb9fe3','marks',3);
INSERT INTO "sheet_cells" VALUES('sums','why','f2f104833ea99daa16594704/40160','ed714892ccee7e4a','marks',3);
INSERT INTO "sheet_cells" VALUES('sums','how','65664f7bc83a37f0c34e6aef','36a9e7f1c95b82ff','marks',3);
INSERT INTO "sheet_cells" VALUES('sums','how','blank','7daed43814b63395','marks',3);
CREATE TABLE strays (assignment TEXT NOT NULL, download TEXT NOT NULL, stray TEXT NOT NULL);
INSERT INTO "strays" VALUES('more_sums','../download1','notes.txt is not named like the rest of this Moodle download');
CREATE TABLE timings (
    assignment TEXT NOT NULL, participant TEXT NOT NULL, work TEXT NOT NULL, time TEXT NOT NULL);
INSERT INTO "timings" VALUES('more_sums','11','71f58a64e755f45e6391c5633b0be8b7','2026-02-03T21:14:00');
INSERT INTO "timings" VALUES('more_sums','12','d58848b9dd1eb3766883f8af06027d79','2026-02-04T01:05:00');
INSERT INTO "timings" VALUES('more_sums','','71f58a64e755f45e6391c5633b0be8b7','2026-02-04T09:00:00');
CREATE TABLE works (digest TEXT PRIMARY KEY, files BLOB NOT NULL);
INSERT INTO "works" VALUES('61677854a57d30dd47d047c10e66d280',X'78016B5C5E9E5F94AD575079645D4A6A9A42624A8A46A28E4292A61597021014A5969416E529242A682B247171718154A4E49726E5A46A24A2AA3002AA48E4E25256707275F7F45370F40B0E770D5228CFA8E42A525252E2F22F4A492D026A4D2D56C8CB2F51C84D2C29492DD2E30249292BB8FAB94035601890915F0E3100532900BED13256');
INSERT INTO "works" VALUES('716f53d37d3af10efbf6289ead5aac55',X'78016B5C5E9E5F94AD575079645B4A6A9A42624A8A46A28E4292A61597021014A5969416E529242A682B247171718154A4E49726E5A46A24A2AA3052D05248E4E25256707275F7F45370F40B0E770D5228CFA8E42A525252E2F22F4A492D026A4D2D56C8CB2F51C84D2C29492DD2E30249292BB8FAB94035601890915F0E31C0A9522123312F058B160075E23501');
INSERT INTO "works" VALUES('bc5ec33a7c8c9a3a7e90304723fe8b25',X'78016B5C5E9E5F94AD57507964414A6A9A42624A8A46A28E4292A61597021014A5969416E529E81A72717181A453F24B937252351251A58D14B41412B9B894159C5CDD3DFD141CFD82C35D8314CA332AB98A949494B83C4B14B24A8B4B14328BF5B8407C6505573F17A82A0C5D19F9E5105D984A01955E2D31');
INSERT INTO "works" VALUES('d0fa4cad0958dff038fb50054cf8df2b',X'78016B5C5E9E5F94AD57507964754A6A9A42624A8A46A28E4292A61597021014A5969416E529E81A72717181A453F24B937252351251A58D14B41412B9B894159C5CDD3DFD141CFD82C35D8314CA332AB98A949494B8FC8B52528B805A538B15F2F24B1472134B4A528BF4B84052CA0AAE7E2E500D180664E497430CC0540A001EBD3182');
INSERT INTO "works" VALUES('71f58a64e755f45e6391c5633b0be8b7',X'78016B5C5E9E5F94AD575079C42925354D213125452351472149D38A4B01088A524B4A8BF2141215B41592B8B8B8402A52F24B937252351251551829682924720100C97816B8');
INSERT INTO "works" VALUES('d58848b9dd1eb3766883f8af06027d79',X'78016B5C5E9E5F94AD575079C42E25354D213125452351472149D38A4B01088A524B4A8BF2141215B41592B8B8B8402A52F24B9372523512D1547001006EE41618');
CREATE TABLE worksheets (assignment TEXT NOT NULL, 
    id TEXT NOT NULL, name TEXT NOT NULL, ids JSON NOT NULL, "group" TEXT NOT NULL,
    submitted_at TEXT, extension TEXT, draft INTEGER NOT NULL);
INSERT INTO "worksheets" VALUES('more_sums','ak1@example.edu','Ada Quill','{"email":"ak1@example.edu","moodle":"11"}','','2026-02-03T21:14:00',NULL,0);
INSERT INTO "worksheets" VALUES('more_sums','ak2@example.edu','Bo Okafor','{"email":"ak2@example.edu","moodle":"12"}','','2026-02-04T01:05:00',NULL,0);
CREATE TABLE written (digest TEXT PRIMARY KEY);
INSERT INTO "written" VALUES('cade7b725958d133936c3549363ca235');
INSERT INTO "written" VALUES('38cfc78518f1bc2b87c231d1c1b3a291');
INSERT INTO "written" VALUES('478c98771d5f8eeeec6bcc2613a574b9');
INSERT INTO "written" VALUES('3207cd5f0aa0ca01b7ae9ce3ea917dfc');
INSERT INTO "written" VALUES('5bfb647c40741bf1b163cb50f41cee20');
INSERT INTO "written" VALUES('51c31d80e23e97e8982ab34faec1856b');
INSERT INTO "written" VALUES('5dec169d6d4e6acf64c6a58db212729c');
INSERT INTO "written" VALUES('779cde52218d597a760f19aaa3fd86eb');
INSERT INTO "written" VALUES('0f9a3b1ed8493f629755fab3936fffc2');
INSERT INTO "written" VALUES('d5360d9a8feb1af16fc11e6ef1559580');
INSERT INTO "written" VALUES('546cade6faa5c173dcc8b41a163272c0');
INSERT INTO "written" VALUES('c13ef63b5bd06067f9c4b32697455ef9');
INSERT INTO "written" VALUES('266268cd67df0992caf16b7a1de46d24');
INSERT INTO "written" VALUES('d61a225a550bac091675733b09bea499');
INSERT INTO "written" VALUES('c1e402d364695ab8e724cb2bc50b30e7');
CREATE INDEX attempts_by_assignment ON attempts (assignment);
CREATE INDEX matches_by_member ON matches (member);
CREATE INDEX gradings_by_work ON gradings (assignment, work);
CREATE INDEX marks_by_answer ON marks (answer);
COMMIT;
