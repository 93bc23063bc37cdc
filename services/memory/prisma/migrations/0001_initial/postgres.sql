-- CreateTable
CREATE TABLE "MemoryScope" (
    "id" TEXT COLLATE "C" NOT NULL,
    "workspace" TEXT COLLATE "C" NOT NULL,
    "scope" TEXT COLLATE "C" NOT NULL,
    "agent" TEXT COLLATE "C",
    "revision" BIGINT NOT NULL,

    CONSTRAINT "MemoryScope_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "SessionStart" (
    "id" TEXT COLLATE "C" NOT NULL,
    "revision" BIGINT NOT NULL,

    CONSTRAINT "SessionStart_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "MemoryScope_workspace_id_idx" ON "MemoryScope"("workspace", "id");
