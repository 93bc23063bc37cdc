-- CreateTable
CREATE TABLE "Checkpoint" (
    "id" TEXT COLLATE "C" NOT NULL,
    "token" TEXT COLLATE "C" NOT NULL,
    "store" TEXT COLLATE "C" NOT NULL,
    "version" BIGINT NOT NULL,
    "position" TEXT COLLATE "C" NOT NULL,
    "applied" BIGINT NOT NULL,

    CONSTRAINT "Checkpoint_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "StreamSnapshot" (
    "id" TEXT COLLATE "C" NOT NULL,
    "token" TEXT COLLATE "C" NOT NULL,
    "revision" BIGINT NOT NULL,
    "hash" TEXT COLLATE "C",
    "version" BIGINT NOT NULL,
    "state" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "StreamSnapshot_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "StreamArchive" (
    "id" TEXT COLLATE "C" NOT NULL,
    "value" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "StreamArchive_pkey" PRIMARY KEY ("id")
);
