-- CreateTable
CREATE TABLE "Action" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "session" TEXT COLLATE "C" NOT NULL,
    "agent" TEXT COLLATE "C" NOT NULL,
    "owner" TEXT COLLATE "C" NOT NULL,
    "action" TEXT COLLATE "C" NOT NULL,
    "permission" TEXT COLLATE "C" NOT NULL,
    "state" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "price" DOUBLE PRECISION NOT NULL,
    "charter" BIGINT NOT NULL,
    "rule" TEXT COLLATE "C",
    "grant" TEXT COLLATE "C",
    "approval" TEXT COLLATE "C",
    "reason" TEXT COLLATE "C",
    "trace" TEXT COLLATE "C",
    "runner" TEXT COLLATE "C",
    "shadow" TEXT COLLATE "C",
    "attention" TEXT COLLATE "C",
    "observed" TEXT COLLATE "C",
    "deadline" DOUBLE PRECISION,
    "revision" BIGINT NOT NULL,
    "endRevision" BIGINT,

    CONSTRAINT "Action_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Session" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "parent" TEXT COLLATE "C",
    "agent" TEXT COLLATE "C" NOT NULL,
    "owner" TEXT COLLATE "C" NOT NULL,
    "work" TEXT COLLATE "C",
    "state" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "expiresAt" DOUBLE PRECISION NOT NULL,
    "budget" DOUBLE PRECISION,
    "spent" DOUBLE PRECISION NOT NULL,
    "revision" BIGINT NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "QueueItem" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "kind" TEXT COLLATE "C" NOT NULL,
    "rank" TEXT COLLATE "C" NOT NULL,
    "summary" TEXT COLLATE "C" NOT NULL,
    "about" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "expiresAt" DOUBLE PRECISION,
    "session" TEXT COLLATE "C",
    "approvers" TEXT COLLATE "C" NOT NULL,
    "evidence" TEXT COLLATE "C",
    "stream" TEXT COLLATE "C" NOT NULL,
    "revision" BIGINT NOT NULL,

    CONSTRAINT "QueueItem_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Node" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "type" TEXT COLLATE "C" NOT NULL,
    "label" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "session" TEXT COLLATE "C",
    "trace" TEXT COLLATE "C",
    "details" TEXT COLLATE "C",
    "stream" TEXT COLLATE "C",
    "revision" BIGINT,

    CONSTRAINT "Node_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Edge" (
    "id" TEXT COLLATE "C" NOT NULL,
    "from" TEXT COLLATE "C" NOT NULL,
    "type" TEXT COLLATE "C" NOT NULL,
    "to" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Edge_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Due" (
    "id" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Due_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Usage" (
    "id" TEXT COLLATE "C" NOT NULL,
    "period" TEXT COLLATE "C" NOT NULL,
    "level" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "agent" TEXT COLLATE "C",
    "session" TEXT COLLATE "C",
    "spent" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Usage_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Day" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "agent" TEXT COLLATE "C" NOT NULL,
    "day" BIGINT NOT NULL,
    "actions" BIGINT NOT NULL,
    "alone" BIGINT NOT NULL,
    "asked" BIGINT NOT NULL,
    "denied" BIGINT NOT NULL,
    "failed" BIGINT NOT NULL,
    "approved" BIGINT NOT NULL,
    "rejected" BIGINT NOT NULL,
    "waited" DOUBLE PRECISION NOT NULL,
    "spent" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Day_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Challenge" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "grounds" TEXT COLLATE "C" NOT NULL,
    "route" TEXT COLLATE "C" NOT NULL,
    "approved" BOOLEAN,
    "ok" BOOLEAN,

    CONSTRAINT "Challenge_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Turnout" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "route" TEXT COLLATE "C" NOT NULL,
    "ok" BOOLEAN NOT NULL,
    "session" TEXT COLLATE "C" NOT NULL,
    "agent" TEXT COLLATE "C" NOT NULL,
    "action" TEXT COLLATE "C",

    CONSTRAINT "Turnout_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Signal" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "type" TEXT COLLATE "C" NOT NULL,
    "subject" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Signal_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Work" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "trigger" TEXT COLLATE "C",
    "signal" TEXT COLLATE "C",
    "subject" TEXT COLLATE "C" NOT NULL,
    "agent" TEXT COLLATE "C",
    "session" TEXT COLLATE "C",
    "suggester" TEXT COLLATE "C",
    "state" TEXT COLLATE "C" NOT NULL,
    "priority" BIGINT NOT NULL,
    "rank" TEXT COLLATE "C" NOT NULL,
    "authority" TEXT COLLATE "C" NOT NULL,
    "attempts" BIGINT NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Work_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Reasoning" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "kind" TEXT COLLATE "C" NOT NULL,
    "state" TEXT COLLATE "C" NOT NULL,
    "actor" TEXT COLLATE "C" NOT NULL,
    "agent" TEXT COLLATE "C",
    "at" DOUBLE PRECISION NOT NULL,
    "declared" BIGINT,
    "statement" TEXT COLLATE "C",
    "tests" TEXT COLLATE "C",
    "watching" TEXT COLLATE "C",
    "reviewAt" DOUBLE PRECISION,
    "dueAt" DOUBLE PRECISION,
    "item" TEXT COLLATE "C",

    CONSTRAINT "Reasoning_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Metric" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "value" DOUBLE PRECISION NOT NULL,
    "signal" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Metric_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Question" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "session" TEXT COLLATE "C" NOT NULL,
    "state" TEXT COLLATE "C" NOT NULL,
    "by" TEXT COLLATE "C",
    "stream" TEXT COLLATE "C",

    CONSTRAINT "Question_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Done" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "about" TEXT COLLATE "C" NOT NULL,
    "session" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Done_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Expected" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "state" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "outcome" TEXT COLLATE "C",

    CONSTRAINT "Expected_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Edition" (
    "id" TEXT COLLATE "C" NOT NULL,
    "clauses" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "Edition_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ClauseChange" (
    "id" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "clause" TEXT COLLATE "C" NOT NULL,
    "thread" TEXT COLLATE "C" NOT NULL,
    "workspaces" TEXT COLLATE "C",
    "details" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "ClauseChange_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Hit" (
    "id" TEXT COLLATE "C" NOT NULL,
    "hits" BIGINT NOT NULL,
    "doubts" BIGINT NOT NULL,
    "action" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "Hit_pkey" PRIMARY KEY ("id")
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
