BEGIN TRANSACTION;
CREATE TABLE recordings (recording PRIMARY KEY, name, size, modified,  is_drained, first_batch, end_batch, requests, refused);
INSERT INTO "recordings" VALUES('8aacbef88c3b7d5f 1798203621082938363','version-1.pb.gz',4782,1798377271254118360,0,0,4,3,0);
CREATE INDEX by_name ON recordings (name);
COMMIT;
