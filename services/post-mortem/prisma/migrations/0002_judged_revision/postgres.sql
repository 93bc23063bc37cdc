-- AlterTable
ALTER TABLE "Judged" ADD COLUMN     "revision" BIGINT;
