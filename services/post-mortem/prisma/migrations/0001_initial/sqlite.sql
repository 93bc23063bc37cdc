-- CreateTable
CREATE TABLE "Judged" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "basis" TEXT NOT NULL,
    "about" TEXT NOT NULL,
    "stream" TEXT NOT NULL,
    "session" TEXT,
    "ok" BOOLEAN,
    "at" REAL NOT NULL,
    "outcome" TEXT,
    "byPerson" BOOLEAN,
    "action" TEXT,
    "task" TEXT
);

-- CreateTable
CREATE TABLE "Tended" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "digest" TEXT NOT NULL,
    "since" REAL NOT NULL,
    "firedAt" REAL
);

-- CreateTable
CREATE TABLE "Debate" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "at" REAL NOT NULL,
    "planner" TEXT,
    "critic" TEXT,
    "concluded" BOOLEAN NOT NULL,
    "genuine" INTEGER NOT NULL,
    "answered" INTEGER NOT NULL,
    "overruled" INTEGER NOT NULL
);

-- CreateIndex
CREATE INDEX "Judged_workspace_basis_at_idx" ON "Judged"("workspace", "basis", "at");

-- CreateIndex
CREATE INDEX "Judged_stream_idx" ON "Judged"("stream");

-- CreateIndex
CREATE INDEX "Judged_about_idx" ON "Judged"("about");

-- CreateIndex
CREATE INDEX "Debate_workspace_at_idx" ON "Debate"("workspace", "at");
