-- A database of invented requests, dumped after moot 0.1.0 had served them. The retained one's expiry is put off.
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.keys (
    id character varying(32) NOT NULL,
    digest character varying(64) NOT NULL,
    name text NOT NULL,
    daily_limit bigint,
    created double precision NOT NULL,
    revoked boolean NOT NULL
);
CREATE TABLE public.profiles (
    key_id character varying(32) NOT NULL,
    panel character varying(100) NOT NULL,
    profile text NOT NULL
);
CREATE TABLE public.retained (
    request_id character varying(36) NOT NULL,
    key_id character varying(32) NOT NULL,
    expires double precision NOT NULL,
    content text NOT NULL
);
CREATE TABLE public.seatings (
    request_id character varying(36) NOT NULL,
    key_id character varying(32) NOT NULL,
    panel character varying(100) NOT NULL,
    created double precision NOT NULL,
    seating text NOT NULL,
    outcome text
);
CREATE TABLE public.signing_keys (
    number integer NOT NULL,
    seed character varying(64) NOT NULL
);
CREATE TABLE public.usage (
    key_id character varying(32) NOT NULL,
    day integer NOT NULL,
    calls bigint NOT NULL
);
INSERT INTO public.alembic_version VALUES ('1');
INSERT INTO public.keys VALUES ('first', '429d3cdcc6fab883fc03a98d8bdf6e1b45651e80fcf0106ff264eade41507218', 'made on first start', NULL, 1798765248.078534, false);
INSERT INTO public.keys VALUES ('bb1519f14694', '271a72bc911938f2c05331ded15f029e0f088db430660e183680efeb53495b0d', 'invented', 1000, 1798765248.1906064, false);
INSERT INTO public.profiles VALUES ('bb1519f14694', 'sums', '{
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
INSERT INTO public.retained VALUES ('2d2ff37c-a65f-406d-9d05-713b1579ef10', 'bb1519f14694', 99999999999, '{"request": {"panel": "sums", "retain": true, "answers": [{"agent_id": "ace", "output": 0}, {"agent_id": "bo", "output": 0}, {"agent_id": "cy", "output": 0}]}, "response": {"id": null, "status": "decided", "consensus_answer": 0, "value": "0", "agreement_score": 1.0, "confidence": 0.9519, "independent_voices": 3.0, "false_consensus_risk": "medium", "decision": "verify", "reasons": ["Nothing shows that the 3 agents behind the answer are independent. Give each answer''s `model`, or check the answer.", "Confidence is a prior from other people''s tasks; yours may be harder."], "clusters": [{"size": 3, "agent_ids": ["ace", "bo", "cy"], "representative": 0, "representative_id": "ace", "value": "0", "weight": 3.0, "voices": 3.0, "role": "clustering"}], "ballots": [{"agent_id": "ace", "status": "voted", "value": "0", "kind": "number", "reason": null, "voice": 1.0, "echo": null, "model": null, "error": null, "note": null}, {"agent_id": "bo", "status": "voted", "value": "0", "kind": "number", "reason": null, "voice": 1.0, "echo": null, "model": null, "error": null, "note": null}, {"agent_id": "cy", "status": "voted", "value": "0", "kind": "number", "reason": null, "voice": 1.0, "echo": null, "model": null, "error": null, "note": null}], "engine": "deterministic", "strategy": "independent_vote", "match": "meaning", "passed": null, "vetoed_by": [], "objections": [], "fields": null, "disputed": [], "assembled": false, "spread": null, "estimate": null, "usage": null, "verification": "judged", "unsupported_agreement": false, "request_id": "2d2ff37c-a65f-406d-9d05-713b1579ef10", "retention": {"retained": true, "expires_at": "2027-01-02T01:00:48.210Z"}, "receipt": {"schema_version": 4, "receipt_id": "31b9b379-51db-4f98-bdd2-94b0b3b0a63e", "issued_at": "2027-01-01T01:00:48.210Z", "endpoint": "/v1/consensus", "request_sha256": "e3882def869d70f22cd2fcb7c371d08c8b7f18c7609f5ba4e74d7f289d75a76d", "body_sha256": "3d15cba616245b720a2f8aa517c285e04c667430506c89498ebb5c69e438165c", "result_sha256": "74a59ff846a69484e8dd6be3083d454483b6f88ce56b901d97dafeb814329ca9", "verdict": "medium", "score": 1.0, "verification": "judged", "engine": "deterministic", "payment": {"type": "free-key"}, "alg": "Ed25519", "kid": "ed25519-a2310ee72a8787a6", "signature": "V2jFp9eHB1lRgjs756erO8preVURgF1KbBnXj2rxfkWuJv6PBCCYI56LzlX1_me16dPoOjbRY4cM0bkszTH1Ag"}}}');
INSERT INTO public.seatings VALUES ('2d2ff37c-a65f-406d-9d05-713b1579ef10', 'bb1519f14694', 'sums', 1798765248.2114809, '{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}', '{"expected":0}');
INSERT INTO public.seatings VALUES ('ff872b7c-b5aa-4c63-8aad-ec0952a0ff04', 'bb1519f14694', 'sums', 1798765248.2267468, '{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}', '{"expected":1}');
INSERT INTO public.seatings VALUES ('804b4b5a-c19b-422e-bf03-eb39d8bdf7b6', 'bb1519f14694', 'sums', 1798765248.2344818, '{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}', '{"expected":0}');
INSERT INTO public.seatings VALUES ('5633929c-16b3-4a10-891b-a8869b6e2d6f', 'bb1519f14694', 'sums', 1798765248.2426777, '{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}', '{"expected":1}');
INSERT INTO public.seatings VALUES ('07561d92-02a8-4671-9464-da044b26eae0', 'bb1519f14694', 'sums', 1798765248.251104, '{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}', '{"expected":0}');
INSERT INTO public.seatings VALUES ('39313a08-79df-478c-8fb2-5a789c437dc9', 'bb1519f14694', 'sums', 1798765248.2600586, '{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}', '{"expected":1}');
INSERT INTO public.seatings VALUES ('c0d217a6-4add-4b89-b6ac-a14651e5caf6', 'bb1519f14694', 'sums', 1798765248.2689447, '{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}', '{"expected":0}');
INSERT INTO public.seatings VALUES ('5aedd8d7-e3eb-4b1a-80c7-99b99d5cceff', 'bb1519f14694', 'sums', 1798765248.277747, '{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}', '{"expected":1}');
INSERT INTO public.seatings VALUES ('8e206509-9875-45e6-a609-0fbf183ef124', 'bb1519f14694', 'sums', 1798765248.2864523, '{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}', '{"expected":0}');
INSERT INTO public.seatings VALUES ('9795b322-d4dc-4382-bddc-3e0e1e112fee', 'bb1519f14694', 'sums', 1798765248.295557, '{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}', '{"expected":1}');
INSERT INTO public.seatings VALUES ('1d374f29-531e-4a48-8eb6-a2af4b524043', 'bb1519f14694', 'sums', 1798765248.306755, '{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}', '{"expected":0}');
INSERT INTO public.seatings VALUES ('5ec85736-b86c-4d73-af01-590aa4590750', 'bb1519f14694', 'sums', 1798765248.316038, '{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}', '{"expected":1}');
INSERT INTO public.seatings VALUES ('ef9deabd-76a7-4d1c-91eb-95886d1ed1c0', 'bb1519f14694', 'sums', 1798765248.324839, '{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}', '{"expected":0}');
INSERT INTO public.seatings VALUES ('e511eb3a-08d0-4700-8860-56a0487af674', 'bb1519f14694', 'sums', 1798765248.33392, '{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}', '{"expected":1}');
INSERT INTO public.seatings VALUES ('a5e79424-1c12-436d-bd3a-6c962df0c1d8', 'bb1519f14694', 'sums', 1798765248.3435845, '{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}', '{"expected":0}');
INSERT INTO public.seatings VALUES ('c81c5efd-de25-4a88-9f88-7944294f9430', 'bb1519f14694', 'sums', 1798765248.352914, '{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}', '{"expected":1}');
INSERT INTO public.seatings VALUES ('5c9b6bd7-cb3e-4e0d-ba3a-d977d2fa5d52', 'bb1519f14694', 'sums', 1798765248.3623154, '{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}', '{"expected":0}');
INSERT INTO public.seatings VALUES ('4204465f-db91-49bc-8fcc-8474ed6fbeee', 'bb1519f14694', 'sums', 1798765248.3713484, '{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}', '{"expected":1}');
INSERT INTO public.seatings VALUES ('86cad42e-cdcc-4ce3-a5b2-8ea5b2c24c9a', 'bb1519f14694', 'sums', 1798765248.400676, '{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}', '{"expected":0}');
INSERT INTO public.seatings VALUES ('126124e2-c364-4b93-bc6c-36728a5b2ebf', 'bb1519f14694', 'sums', 1798765248.4107633, '{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}', '{"expected":1}');
INSERT INTO public.seatings VALUES ('5ed17230-bf65-48c1-8921-479d53e1d536', 'bb1519f14694', 'sums', 1798765248.419981, '{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}', '{"expected":0}');
INSERT INTO public.seatings VALUES ('bbbd01ef-ee56-4524-80c1-7b2e13b62fc9', 'bb1519f14694', 'sums', 1798765248.429185, '{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}', '{"expected":1}');
INSERT INTO public.seatings VALUES ('5490594b-000f-42cb-80a3-d2356a42186f', 'bb1519f14694', 'sums', 1798765248.438206, '{"panel":{"answers":[{"agent_id":"ace","output":0},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":1}', '{"expected":0}');
INSERT INTO public.seatings VALUES ('49eda443-cc45-441e-a0f0-eea6ac73abdb', 'bb1519f14694', 'sums', 1798765248.4472563, '{"panel":{"answers":[{"agent_id":"ace","output":1},{"agent_id":"bo","output":0},{"agent_id":"cy","output":0}]},"settings":{"match":"meaning"},"clusters":2}', '{"expected":1}');
INSERT INTO public.signing_keys VALUES (1, '9b7b18465868a3704bc9b95ed1631bc863ae3e6c6e351824e7ec894aea6a63c6');
INSERT INTO public.usage VALUES ('bb1519f14694', 20819, 25);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.profiles
    ADD CONSTRAINT profiles_pkey PRIMARY KEY (key_id, panel);
ALTER TABLE ONLY public.retained
    ADD CONSTRAINT retained_pkey PRIMARY KEY (request_id);
ALTER TABLE ONLY public.seatings
    ADD CONSTRAINT seatings_pkey PRIMARY KEY (request_id);
ALTER TABLE ONLY public.signing_keys
    ADD CONSTRAINT signing_keys_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.usage
    ADD CONSTRAINT usage_pkey PRIMARY KEY (key_id, day);
CREATE INDEX ix_retained_expires ON public.retained USING btree (expires);
CREATE INDEX ix_seatings_panel ON public.seatings USING btree (key_id, panel, created);
