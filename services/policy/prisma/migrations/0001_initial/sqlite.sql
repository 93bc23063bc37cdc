-- CreateTable
CREATE TABLE "LogNode" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "value" TEXT NOT NULL
);

-- CreateTable
CREATE TABLE "LogPlace" (
    "id" TEXT NOT NULL PRIMARY KEY,
    "stream" TEXT NOT NULL,
    "revision" INTEGER NOT NULL,
    "leaf" REAL NOT NULL
);

-- CreateIndex
CREATE INDEX "LogPlace_stream_revision_idx" ON "LogPlace"("stream", "revision");
