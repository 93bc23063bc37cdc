-- CreateTable
CREATE TABLE "MemoryScope" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "workspace" TEXT NOT NULL,
    "scope" TEXT NOT NULL,
    "agent" TEXT,
    "revision" INTEGER NOT NULL
);

-- CreateTable
CREATE TABLE "SessionStart" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "revision" INTEGER NOT NULL
);

-- CreateIndex
CREATE INDEX "MemoryScope_workspace_id_idx" ON "MemoryScope"("workspace", "id");
