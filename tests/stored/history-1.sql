PRAGMA application_id = 0x4B474154;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE run (
  id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, target TEXT NOT NULL, sha TEXT NOT NULL,
  subject TEXT NOT NULL, repository TEXT NOT NULL, date INTEGER NOT NULL,
  position INTEGER NOT NULL, sequence INTEGER NOT NULL, pull_request INTEGER NOT NULL,
  dirty INTEGER NOT NULL, gpu_arch TEXT NOT NULL, gpu_name TEXT NOT NULL, rocm TEXT NOT NULL,
  environment TEXT NOT NULL);
INSERT INTO run VALUES(1,'1c179e0b305865e5','gfx942','f1ccd602ced8d91a3d316c4323669957c609cd1d','','',1798203935,1798203935,0,0,0,'gfx942','device 0x74a1','','device 0x74a1');
CREATE TABLE workload (
  id INTEGER PRIMARY KEY, target TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (target, name));
INSERT INTO workload VALUES(1,'gfx942','model/batch=8');
CREATE TABLE result (
  workload INTEGER NOT NULL, run INTEGER NOT NULL, outcome TEXT NOT NULL, accuracy TEXT,
  executions INTEGER NOT NULL, disturbed INTEGER NOT NULL, inconclusive INTEGER NOT NULL,
  flaky INTEGER NOT NULL, definition TEXT NOT NULL, PRIMARY KEY (workload, run)) WITHOUT ROWID;
INSERT INTO result VALUES(1,1,'ok','ok',1,0,0,0,'c81ab1d');
CREATE TABLE reading (
  workload INTEGER NOT NULL, run INTEGER NOT NULL, place INTEGER NOT NULL, metric TEXT NOT NULL,
  unit TEXT NOT NULL, better TEXT NOT NULL, value REAL NOT NULL, noise REAL,
  PRIMARY KEY (workload, run, place)) WITHOUT ROWID;
INSERT INTO reading VALUES(1,1,0,'rate','','higher',3166.5300000000002,NULL);
INSERT INTO reading VALUES(1,1,1,'kernel_time','ns','lower',69000.0,NULL);
CREATE TABLE kernel (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
INSERT INTO kernel VALUES(1,'add');
INSERT INTO kernel VALUES(2,'void gemm<float, 64>(int)');
CREATE TABLE kernel_time (
  workload INTEGER NOT NULL, run INTEGER NOT NULL, kernel INTEGER NOT NULL, calls REAL NOT NULL,
  ns REAL NOT NULL, PRIMARY KEY (workload, run, kernel)) WITHOUT ROWID;
INSERT INTO kernel_time VALUES(1,1,1,1.0,9000.0);
INSERT INTO kernel_time VALUES(1,1,2,1.0,60000.0);
CREATE TABLE detail (
  workload INTEGER NOT NULL, run INTEGER NOT NULL, entry BLOB NOT NULL, UNIQUE (workload, run));
INSERT INTO detail VALUES(1,1,X'1f8b0800000000000003d554c1ae9b3010bcf72b22f7d24a568a81a0e4a9edb5d71edad3531539c6801583916de04511ffde5d700851d54a552f7d39d98b777776663657a272f2446a934bfde1c4bda83eed09250dafe52d0cd7965b5e3bf27425d313f8b227235d5d2829b9870c6f3b49492e0bd528af4c8329c2d4356fb08be07e63e1ddd6bf78ac6a4da1b4b4f0c51a81b73e81f0a09adc0c10745ef2fc828d6ae9ad1200e0f97a838675e071077de0299c4ed2fba956a5ca0a0e94f45c7780296159b6dd253094510eeed148972a67691ba98f5ec1b84bb1c6adcb6933acab6587288a56b57e50225fa4e8705a00c828e14274968b0b403167a8942be73b7b92c040c1b5037e54234c2374e7540f7842b0d0fc0c39e1e62fad125c237fa6f34021ca31957312927368156d198bb3248e0f3152de2b216786b89d242a8b97431adfc5fc269ddf7cf9fa9d8c80b9e6a2520d14bd9256dac2589048c8a396bd84a68477de20099dbb431ab8f2323f62679064560987bafea2184c0852f0404976678b8219dacb1189020eb1fa740e9c0e5ceb7067fb649bcc3f4a66911ed4e7798e83416c9603a8c207c0fe4d644aac74a6b3132957d297ad85430254a13ef5310420d7cd9fd23d253a77c7d3c563ca8ec15327600a51dd6238b7ab781b782e2deece338be29432ca80d5c1d873694dd74238de6521ba0217008f3f561eec8dca37a5aceb8f8536dcd34d967e7ea71aff3e4c98c184af6bc40931cc088c5859ce8b71df5c58eb76f31686d3fc34996d09846dbccbba38e210b1fdcd10eb4d061ec950193d1979f9e30033207761dd7f63ba94a513af4b8f94ed1806fe68b7dd9c14247db0f6ffe63704874646c47f65b8e4d171af61c819f2bf592e48bbf86197b2f8e19f7e1cc7373f011253ad6230070000');
CREATE VIEW results AS
  SELECT run.key AS run, strftime('%Y-%m-%dT%H:%M:%SZ', date, 'unixepoch') AS date, sha,
    workload.target, name AS workload, outcome, accuracy, executions, disturbed, inconclusive,
    flaky, pull_request, environment
  FROM result JOIN run ON run.id = result.run JOIN workload ON workload.id = result.workload;
CREATE VIEW measurements AS
  SELECT run.key AS run, strftime('%Y-%m-%dT%H:%M:%SZ', date, 'unixepoch') AS date, sha,
    workload.target, name AS workload, metric, value, unit, better, noise, disturbed, pull_request,
    environment
  FROM reading JOIN result USING (workload, run)
    JOIN run ON run.id = reading.run JOIN workload ON workload.id = reading.workload;
CREATE VIEW kernels AS
  SELECT run.key AS run, strftime('%Y-%m-%dT%H:%M:%SZ', date, 'unixepoch') AS date, sha,
    workload.target, workload.name AS workload, kernel.name AS kernel, calls, ns, pull_request
  FROM kernel_time JOIN kernel ON kernel.id = kernel_time.kernel
    JOIN run ON run.id = kernel_time.run JOIN workload ON workload.id = kernel_time.workload;
COMMIT;
