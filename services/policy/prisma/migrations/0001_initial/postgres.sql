-- CreateTable
CREATE TABLE "LogNode" (
    "id" TEXT COLLATE "C" NOT NULL,
    "value" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "LogNode_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "LogPlace" (
    "id" TEXT COLLATE "C" NOT NULL,
    "stream" TEXT COLLATE "C" NOT NULL,
    "revision" BIGINT NOT NULL,
    "leaf" DOUBLE PRECISION NOT NULL,

    CONSTRAINT "LogPlace_pkey" PRIMARY KEY ("id")
);

-- CreateIndex
CREATE INDEX "LogPlace_stream_revision_idx" ON "LogPlace"("stream", "revision");
