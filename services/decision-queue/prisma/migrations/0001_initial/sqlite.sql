-- CreateTable
CREATE TABLE "Action" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "session" TEXT NOT NULL,
    "agent" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "permission" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "price" REAL NOT NULL,
    "charter" INTEGER NOT NULL,
    "rule" TEXT,
    "grant" TEXT,
    "approval" TEXT,
    "reason" TEXT,
    "trace" TEXT,
    "runner" TEXT,
    "shadow" TEXT,
    "attention" TEXT,
    "observed" TEXT,
    "deadline" REAL,
    "revision" INTEGER NOT NULL,
    "endRevision" INTEGER
);

-- CreateTable
CREATE TABLE "Session" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "parent" TEXT,
    "agent" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "work" TEXT,
    "state" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "expiresAt" REAL NOT NULL,
    "budget" REAL,
    "spent" REAL NOT NULL,
    "revision" INTEGER NOT NULL
);

-- CreateTable
CREATE TABLE "QueueItem" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "rank" TEXT NOT NULL,
    "summary" TEXT NOT NULL,
    "about" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "expiresAt" REAL,
    "session" TEXT,
    "approvers" TEXT NOT NULL,
    "evidence" TEXT,
    "stream" TEXT NOT NULL,
    "revision" INTEGER NOT NULL
);

-- CreateTable
CREATE TABLE "Node" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "label" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "session" TEXT,
    "trace" TEXT,
    "details" TEXT,
    "stream" TEXT,
    "revision" INTEGER
);

-- CreateTable
CREATE TABLE "Edge" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "from" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "to" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Due" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "at" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "Usage" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "period" TEXT NOT NULL,
    "level" TEXT NOT NULL,
    "workspace" TEXT NOT NULL,
    "agent" TEXT,
    "session" TEXT,
    "spent" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "Day" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "agent" TEXT NOT NULL,
    "day" INTEGER NOT NULL,
    "actions" INTEGER NOT NULL,
    "alone" INTEGER NOT NULL,
    "asked" INTEGER NOT NULL,
    "denied" INTEGER NOT NULL,
    "failed" INTEGER NOT NULL,
    "approved" INTEGER NOT NULL,
    "rejected" INTEGER NOT NULL,
    "waited" REAL NOT NULL,
    "spent" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "Challenge" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "grounds" TEXT NOT NULL,
    "route" TEXT NOT NULL,
    "approved" BOOLEAN,
    "ok" BOOLEAN
);

-- CreateTable
CREATE TABLE "Turnout" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "route" TEXT NOT NULL,
    "ok" BOOLEAN NOT NULL,
    "session" TEXT NOT NULL,
    "agent" TEXT NOT NULL,
    "action" TEXT
);

-- CreateTable
CREATE TABLE "Signal" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "type" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "at" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "Work" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "trigger" TEXT,
    "signal" TEXT,
    "subject" TEXT NOT NULL,
    "agent" TEXT,
    "session" TEXT,
    "suggester" TEXT,
    "state" TEXT NOT NULL,
    "priority" INTEGER NOT NULL,
    "rank" TEXT NOT NULL,
    "authority" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL,
    "at" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "Reasoning" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "actor" TEXT NOT NULL,
    "agent" TEXT,
    "at" REAL NOT NULL,
    "declared" INTEGER,
    "statement" TEXT,
    "tests" TEXT,
    "watching" TEXT,
    "reviewAt" REAL,
    "dueAt" REAL,
    "item" TEXT
);

-- CreateTable
CREATE TABLE "Metric" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "value" REAL NOT NULL,
    "signal" TEXT NOT NULL,
    "at" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "Question" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "session" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "by" TEXT,
    "stream" TEXT
);

-- CreateTable
CREATE TABLE "Done" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "about" TEXT NOT NULL,
    "session" TEXT NOT NULL,
    "at" REAL NOT NULL
);

-- CreateTable
CREATE TABLE "Expected" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "outcome" TEXT
);

-- CreateTable
CREATE TABLE "Edition" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "clauses" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "ClauseChange" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "at" REAL NOT NULL,
    "clause" TEXT NOT NULL,
    "thread" TEXT NOT NULL,
    "workspaces" TEXT,
    "details" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "Hit" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "hits" INTEGER NOT NULL,
    "doubts" INTEGER NOT NULL,
    "action" TEXT NOT NULL,
    "at" REAL NOT NULL
);

-- CreateIndex
CREATE INDEX "Action_workspace_at_id_idx" ON "Action"("workspace", "at", "id");

-- CreateIndex
CREATE INDEX "Action_state_workspace_at_id_idx" ON "Action"("state", "workspace", "at", "id");

-- CreateIndex
CREATE INDEX "Action_workspace_agent_at_id_idx" ON "Action"("workspace", "agent", "at", "id");

-- CreateIndex
CREATE INDEX "Action_session_at_id_idx" ON "Action"("session", "at", "id");

-- CreateIndex
CREATE INDEX "Action_trace_idx" ON "Action"("trace");

-- CreateIndex
CREATE INDEX "Session_workspace_at_id_idx" ON "Session"("workspace", "at", "id");

-- CreateIndex
CREATE INDEX "Session_workspace_state_at_id_idx" ON "Session"("workspace", "state", "at", "id");

-- CreateIndex
CREATE INDEX "Session_workspace_agent_at_id_idx" ON "Session"("workspace", "agent", "at", "id");

-- CreateIndex
CREATE INDEX "Session_parent_workspace_at_id_idx" ON "Session"("parent", "workspace", "at", "id");

-- CreateIndex
CREATE INDEX "Session_work_idx" ON "Session"("work");

-- CreateIndex
CREATE INDEX "QueueItem_workspace_rank_idx" ON "QueueItem"("workspace", "rank");

-- CreateIndex
CREATE INDEX "QueueItem_session_rank_idx" ON "QueueItem"("session", "rank");

-- CreateIndex
CREATE INDEX "Edge_from_id_idx" ON "Edge"("from", "id");

-- CreateIndex
CREATE INDEX "Edge_to_id_idx" ON "Edge"("to", "id");

-- CreateIndex
CREATE INDEX "Due_at_idx" ON "Due"("at");

-- CreateIndex
CREATE INDEX "Usage_period_level_workspace_id_idx" ON "Usage"("period", "level", "workspace", "id");

-- CreateIndex
CREATE INDEX "Day_workspace_day_idx" ON "Day"("workspace", "day");

-- CreateIndex
CREATE INDEX "Challenge_workspace_at_idx" ON "Challenge"("workspace", "at");

-- CreateIndex
CREATE INDEX "Turnout_workspace_at_idx" ON "Turnout"("workspace", "at");

-- CreateIndex
CREATE INDEX "Signal_workspace_at_id_idx" ON "Signal"("workspace", "at", "id");

-- CreateIndex
CREATE INDEX "Signal_workspace_type_at_id_idx" ON "Signal"("workspace", "type", "at", "id");

-- CreateIndex
CREATE INDEX "Signal_workspace_subject_at_id_idx" ON "Signal"("workspace", "subject", "at", "id");

-- CreateIndex
CREATE INDEX "Work_workspace_at_id_idx" ON "Work"("workspace", "at", "id");

-- CreateIndex
CREATE INDEX "Work_workspace_state_at_id_idx" ON "Work"("workspace", "state", "at", "id");

-- CreateIndex
CREATE INDEX "Work_workspace_state_rank_idx" ON "Work"("workspace", "state", "rank");

-- CreateIndex
CREATE INDEX "Work_workspace_agent_at_id_idx" ON "Work"("workspace", "agent", "at", "id");

-- CreateIndex
CREATE INDEX "Work_workspace_subject_at_id_idx" ON "Work"("workspace", "subject", "at", "id");

-- CreateIndex
CREATE INDEX "Reasoning_workspace_at_id_idx" ON "Reasoning"("workspace", "at", "id");

-- CreateIndex
CREATE INDEX "Reasoning_workspace_kind_at_id_idx" ON "Reasoning"("workspace", "kind", "at", "id");

-- CreateIndex
CREATE INDEX "Reasoning_watching_idx" ON "Reasoning"("watching");

-- CreateIndex
CREATE INDEX "Reasoning_dueAt_idx" ON "Reasoning"("dueAt");

-- CreateIndex
CREATE INDEX "Metric_workspace_id_idx" ON "Metric"("workspace", "id");

-- CreateIndex
CREATE INDEX "Question_session_state_idx" ON "Question"("session", "state");

-- CreateIndex
CREATE INDEX "Done_workspace_at_id_idx" ON "Done"("workspace", "at", "id");

-- CreateIndex
CREATE INDEX "Done_session_at_id_idx" ON "Done"("session", "at", "id");

-- CreateIndex
CREATE INDEX "Expected_workspace_at_id_idx" ON "Expected"("workspace", "at", "id");

-- CreateIndex
CREATE INDEX "ClauseChange_at_id_idx" ON "ClauseChange"("at", "id");

-- CreateIndex
CREATE INDEX "ClauseChange_clause_id_idx" ON "ClauseChange"("clause", "id");

-- CreateIndex
CREATE INDEX "ClauseChange_thread_at_id_idx" ON "ClauseChange"("thread", "at", "id");
