-- CreateTable
CREATE TABLE "Judged" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "basis" TEXT COLLATE "C" NOT NULL,
    "about" TEXT COLLATE "C" NOT NULL,
    "stream" TEXT COLLATE "C" NOT NULL,
    "session" TEXT COLLATE "C",
    "ok" BOOLEAN,
    "at" DOUBLE PRECISION NOT NULL,
    "outcome" TEXT COLLATE "C",
    "byPerson" BOOLEAN,
    "action" TEXT COLLATE "C",
    "task" TEXT COLLATE "C",

    CONSTRAINT "Judged_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Tended" (
    "id" TEXT COLLATE "C" NOT NULL,
    "digest" TEXT COLLATE "C" NOT NULL,
    "since" DOUBLE PRECISION NOT NULL,
    "firedAt" DOUBLE PRECISION,

    CONSTRAINT "Tended_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Debate" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "at" DOUBLE PRECISION NOT NULL,
    "planner" TEXT COLLATE "C",
    "critic" TEXT COLLATE "C",
    "concluded" BOOLEAN NOT NULL,
    "genuine" BIGINT NOT NULL,
    "answered" BIGINT NOT NULL,
    "overruled" BIGINT NOT NULL,

    CONSTRAINT "Debate_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "Judged_workspace_basis_at_idx" ON "Judged"("workspace", "basis", "at");

-- CreateIndex
CREATE INDEX "Judged_stream_idx" ON "Judged"("stream");

-- CreateIndex
CREATE INDEX "Judged_about_idx" ON "Judged"("about");

-- CreateIndex
CREATE INDEX "Debate_workspace_at_idx" ON "Debate"("workspace", "at");
