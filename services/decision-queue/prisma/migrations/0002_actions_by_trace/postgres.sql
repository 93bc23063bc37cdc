-- DropIndex
DROP INDEX "Action_trace_idx";

-- CreateIndex
CREATE INDEX "Action_trace_workspace_at_id_idx" ON "Action"("trace", "workspace", "at", "id");
