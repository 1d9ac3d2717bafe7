-- A database of invented requests, dumped after moot 0.1.0 had served them. The retained one's expiry is put off.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('1');
CREATE TABLE keys (
	id VARCHAR(32) NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	name TEXT NOT NULL, 
	daily_limit BIGINT, 
	created DOUBLE NOT NULL, 
	revoked BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (digest)
);
INSERT INTO "keys" VALUES('first','4f5cf18a463601253e599ddb4e66301d1f2f2328ff9531c8adb318027020c711','made on first start',NULL,1.79876524529744100566e+09,0);
INSERT INTO "keys" VALUES('2a24114a1bda','12af7d688622a855b30be57c53347259e1d3c02626ce0f4c8b4af41ff3b723ac','invented',1000,1.79876524531755900386e+09,0);
CREATE TABLE profiles (
	key_id VARCHAR(32) NOT NULL, 
	panel VARCHAR(100) NOT NULL, 
	profile TEXT NOT NULL, 
	PRIMARY KEY (key_id, panel)
);
INSERT INTO "profiles" VALUES('2a24114a1bda','sums','{
 "format": "moot-profile",
 "version": 1,
 "sha256": "62b78ba1d56de57edad0408d940c57fac887a13a4619f57576510dee8e08677f",
 "agents": [
  {
   "agent_id": "ace",
   "model": null,
   "weight": 4.56052,
   "accuracy": 1.0,
   "tasks": 24,
   "cost": null,
   "echo_of": null,
   "field_weights": {},
   "rating": null
  },
  {
   "agent_id": "bo",
   "model": null,
   "weight": 0.00151247,
   "accuracy": 0.5,
   "tasks": 24,
   "cost": null,
   "echo_of": null,
   "field_weights": {},
   "rating": null
  },
  {
   "agent_id": "cy",
   "model": null,
   "weight": 0.00151247,
   "accuracy": 0.5,
   "tasks": 24,
   "cost": null,
   "echo_of": "bo",
   "field_weights": {},
   "rating": null
  }
 ],
 "basis": "labels",
 "unit": "answers",
 "weighing": {
  "none_right": -1.4554522942931436,
  "usual_weight": 4.563540869875634,
  "usual_seats": 3.0,
  "new_agent_weight": 0.001,
  "stop_margin": 1.0,
  "all_seats": [
   0.18193129906982794,
   0.6707697795676023,
   1.1181183803650319,
   0.11804493987773769,
   1.5477491333797775
  ],
  "early_stop": [
   -0.3680265215256452,
   0.6223956263576492,
   1.0631538146033634,
   0.06315381460336356,
   1.5631974033835612
  ]
 },
 "blind": true,
 "matching": {
  "match": "meaning"
 },
 "certificate": null,
 "report": {
  "panels": 24,
  "labelled": 24,
  "findings": [
   "One agent alone, ace, is as good as the panel.",
   "bo, cy echo each other."
  ],
  "moot": {
   "value": 1.0,
   "low": 0.862,
   "high": 1.0
  },
  "majority": {
   "value": 0.5,
   "low": 0.3143,
   "high": 0.6857
  },
  "best_agent": {
   "value": 1.0,
   "low": 0.862,
   "high": 1.0
  },
  "stopped_early": {
   "value": 1.0,
   "low": 0.862,
   "high": 1.0
  },
  "calls_saved": 0.6667,
  "cost_saved": null
 }
}
');
CREATE TABLE retained (
	request_id VARCHAR(36) NOT NULL, 
	key_id VARCHAR(32) NOT NULL, 
	expires DOUBLE NOT NULL, 
	content TEXT NOT NULL, 
	PRIMARY KEY (request_id)
);
INSERT INTO "retained" VALUES('eb7bc5d9-3800-4676-9fa5-f17531d53f00','2a24114a1bda',99999999999.0,'{"request": {"panel": "sums", "retain": true, "answers": [{"agent_id": "ace", "output": 0}, {"agent_id": "bo", "output": 0}, {"agent_id": "cy", "output": 0}]}, "response": {"id": null, "status": "decided", "consensus_answer": 0, "value": "0", "agreement_score": 1.0, "confidence": 0.9519, "independent_voices": 3.0, "false_consensus_risk": "medium", "decision": "verify", "reasons": ["Nothing shows that the 3 agents behind the answer are independent. Give each answer''s `model`, or check the answer.", "Confidence is a prior from other people''s tasks; yours may be harder."], "clusters": [{"size": 3, "agent_ids": ["ace", "bo", "cy"], "representative": 0, "representative_id": "ace", "value": "0", "weight": 3.0, "voices": 3.0, "role": "clustering"}], "ballots": [{"agent_id": "ace", "status": "voted", "value": "0", "kind": "number", "reason": null, "voice": 1.0, "echo": null, "model": null, "error": null, "note": null}, {"agent_id": "bo", "status": "voted", "value": "0", "kind": "number", "reason": null, "voice": 1.0, "echo": null, "model": null, "error": null, "note": null}, {"agent_id": "cy", "status": "voted", "value": "0", "kind": "number", "reason": null, "voice": 1.0, "echo": null, "model": null, "error": null, "note": null}], "engine": "deterministic", "strategy": "independent_vote", "match": "meaning", "passed": null, "vetoed_by": [], "objections": [], "fields": null, "disputed": [], "assembled": false, "spread": null, "estimate": null, "usage": null, "verification": "judged", "unsupported_agreement": false, "request_id": "eb7bc5d9-3800-4676-9fa5-f17531d53f00", "retention": {"retained": true, "expires_at": "2027-01-02T01:00:45.534Z"}, "receipt": {"schema_version": 4, "receipt_id": "f0dde5c8-7382-404e-ba09-42269df9e442", "issued_at": "2027-01-01T01:00:45.534Z", "endpoint": "/v1/consensus", "request_sha256": "e3882def869d70f22cd2fcb7c371d08c8b7f18c7609f5ba4e74d7f289d75a76d", "body_sha256": "3d15cba616245b720a2f8aa517c285e04c667430506c89498ebb5c69e438165c", "result_sha256": "6f6f7d8c1bb758ced2f00710442e3579d1a127a5b873eb3fd31110977d5ddb4d", "verdict": "medium", "score": 1.0, "verification": "judged", "engine": "deterministic", "payment": {"type": "free-key"}, "alg": "Ed25519", "kid": "ed25519-13066c5c6bde60ce", "signature": "w02-LPhmAr4fAjQwtdWpzIvAump9tSzJ3bhpJJk2TSft21p-AdknMxBP-2XuWmHJQaZefOdPQHI-P1HQvsQ9AA"}}}');
CREATE TABLE seatings (
	request_id VARCHAR(36) NOT NULL, 
	key_id VARCHAR(32) NOT NULL, 
	panel VARCHAR(100) NOT NULL, 
	created DOUBLE NOT NULL, 
	seating TEXT NOT NULL, 
	outcome TEXT, 
	PRIMARY KEY (request_id)
);
INSERT INTO "seatings" VALUES('eb7bc5d9-3800-4676-9fa5-f17531d53f00','2a24114a1bda','sums',1.79876524553502655035e+09,'{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}','{"expected":0}');
INSERT INTO "seatings" VALUES('ec4f91cf-f68d-4f75-9f59-58525f54729f','2a24114a1bda','sums',1.79876524554900050168e+09,'{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}','{"expected":1}');
INSERT INTO "seatings" VALUES('eeba4fb4-a9b9-47e3-81c5-ece27fcff07d','2a24114a1bda','sums',1.79876524555597209933e+09,'{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}','{"expected":0}');
INSERT INTO "seatings" VALUES('c30275f4-5024-4090-a63c-ca343e5d793c','2a24114a1bda','sums',1.79876524556293296815e+09,'{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}','{"expected":1}');
INSERT INTO "seatings" VALUES('efe6c80a-db41-4c2e-9d0a-3d11e3bac6c3','2a24114a1bda','sums',1.79876524556891822809e+09,'{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}','{"expected":0}');
INSERT INTO "seatings" VALUES('fb7d2348-d7e1-488f-96ad-eac4f2590778','2a24114a1bda','sums',1.79876524557502436635e+09,'{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}','{"expected":1}');
INSERT INTO "seatings" VALUES('bd584318-95b4-424c-8720-6313701120dd','2a24114a1bda','sums',1.7987652455811519623e+09,'{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}','{"expected":0}');
INSERT INTO "seatings" VALUES('54276d44-503f-4d97-9691-9bfb4f7093a9','2a24114a1bda','sums',1.79876524558722758291e+09,'{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}','{"expected":1}');
INSERT INTO "seatings" VALUES('06c9bdc0-e496-4c99-9e0d-fe6372677ee3','2a24114a1bda','sums',1.79876524559308385853e+09,'{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}','{"expected":0}');
INSERT INTO "seatings" VALUES('a5c445de-324b-433d-83b8-d8e1fe133a35','2a24114a1bda','sums',1.79876524559897494311e+09,'{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}','{"expected":1}');
INSERT INTO "seatings" VALUES('4ef2d249-dd8a-4daf-80ec-e42fe87ca68e','2a24114a1bda','sums',1.79876524560468029978e+09,'{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}','{"expected":0}');
INSERT INTO "seatings" VALUES('66dc1022-9556-4739-8697-47fbfab783ef','2a24114a1bda','sums',1.79876524561075258256e+09,'{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}','{"expected":1}');
INSERT INTO "seatings" VALUES('b83a3a7a-f276-4d10-9e0c-12d8d761ca96','2a24114a1bda','sums',1.79876524561670780182e+09,'{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}','{"expected":0}');
INSERT INTO "seatings" VALUES('9dcfb94a-19b4-4c57-a652-6d87ce0fffc3','2a24114a1bda','sums',1.79876524562265491485e+09,'{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}','{"expected":1}');
INSERT INTO "seatings" VALUES('850a9a26-6346-4f5e-bc69-31bf5977272c','2a24114a1bda','sums',1.7987652456286334991e+09,'{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}','{"expected":0}');
INSERT INTO "seatings" VALUES('f13b3d53-1b4f-4b26-9f1b-c6a456cef913','2a24114a1bda','sums',1.79876524563511109352e+09,'{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}','{"expected":1}');
INSERT INTO "seatings" VALUES('95765148-4e4a-43e2-be11-321fdc43597f','2a24114a1bda','sums',1.79876524564142370229e+09,'{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}','{"expected":0}');
INSERT INTO "seatings" VALUES('9adb3915-d87a-4ccf-8a9f-16c7345f9171','2a24114a1bda','sums',1.79876524564722967145e+09,'{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}','{"expected":1}');
INSERT INTO "seatings" VALUES('6c899cd8-9f23-4dc5-aea3-700292ef0a13','2a24114a1bda','sums',1.79876524565269827835e+09,'{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}','{"expected":0}');
INSERT INTO "seatings" VALUES('ca73fbc2-461a-41f9-a8bb-86c84d539c58','2a24114a1bda','sums',1.79876524565831661219e+09,'{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}','{"expected":1}');
INSERT INTO "seatings" VALUES('75dca8b4-f414-41cf-aea0-aac6391927bd','2a24114a1bda','sums',1.798765245664198637e+09,'{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}','{"expected":0}');
INSERT INTO "seatings" VALUES('0e80a523-c504-4163-84c2-ae8dafba9e47','2a24114a1bda','sums',1.79876524567063689231e+09,'{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}','{"expected":1}');
INSERT INTO "seatings" VALUES('4e176403-1937-4ca1-a006-6b554eeb3ed2','2a24114a1bda','sums',1.79876524567596793174e+09,'{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}','{"expected":0}');
INSERT INTO "seatings" VALUES('05403328-4e2d-4aa1-8fb8-736038c57a99','2a24114a1bda','sums',1.79876524568169474604e+09,'{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}','{"expected":1}');
CREATE TABLE signing_keys (
	number INTEGER NOT NULL, 
	seed VARCHAR(64) NOT NULL, 
	PRIMARY KEY (number)
);
INSERT INTO "signing_keys" VALUES(1,'e23b0e881145a2160c26d34ef61e0c9ffe3c31998528dbd58f793efea50decec');
CREATE TABLE usage (
	key_id VARCHAR(32) NOT NULL, 
	day INTEGER NOT NULL, 
	calls BIGINT NOT NULL, 
	PRIMARY KEY (key_id, day)
);
INSERT INTO "usage" VALUES('2a24114a1bda',20819,25);
CREATE INDEX ix_retained_expires ON retained (expires);
CREATE INDEX ix_seatings_panel ON seatings (key_id, panel, created);
COMMIT;
