export const CHANNEL = 'charter_log';

/**
 * `append` holds a lock on `state` until its commit is visible. So positions are in commit order with no
 * gaps, a reader can never pass a commit that is still to come, and a change of phase falls between appends.
 * Bodies arrive as one binary value, which spares both sides from escaping them.
 */
export const CREATE_SCHEMA = `
DO $create$ BEGIN
  PERFORM pg_advisory_xact_lock(hashtext('charter_log'));
  IF EXISTS (SELECT FROM pg_tables WHERE schemaname = 'charter_log' AND tablename = 'state') THEN RETURN; END IF;
  IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'charter_log') THEN CREATE SCHEMA charter_log; END IF;

  CREATE TABLE charter_log.state (identity uuid PRIMARY KEY, phase text NOT NULL, origin text);
  INSERT INTO charter_log.state VALUES (gen_random_uuid(), 'new', NULL);
  CREATE TABLE charter_log.records (
    position bigint PRIMARY KEY,
    revision bigint NOT NULL,
    id uuid NOT NULL,
    stream text COLLATE "C" NOT NULL,
    type text NOT NULL,
    hash text NOT NULL,
    data text NOT NULL,
    content bytea,
    UNIQUE (stream, revision)
  );
  -- Encrypted content does not compress.
  ALTER TABLE charter_log.records ALTER content SET STORAGE EXTERNAL;

  CREATE FUNCTION charter_log.append(
    needed_phase text, streams text[], revisions bigint[], counts int[],
    ids uuid[], types text[], hashes text[], data_sizes int[], content_sizes int[], bodies bytea,
    OUT outcomes text[], OUT head bigint
  ) LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $append$
  DECLARE
    allowed boolean;
    writing boolean;
    next_revision bigint;
    done int := 0;
    byte int := 1;
  BEGIN
    LOCK TABLE charter_log.state IN EXCLUSIVE MODE;
    SELECT phase = needed_phase INTO allowed FROM charter_log.state;
    SELECT coalesce(max(position), 0) INTO head FROM charter_log.records;
    FOR a IN 1 .. cardinality(streams) LOOP
      SELECT revision + 1 INTO next_revision FROM charter_log.records
        WHERE stream = streams[a] COLLATE "C" ORDER BY revision DESC LIMIT 1;
      writing := allowed AND coalesce(next_revision, 0) = revisions[a];
      IF writing THEN
        outcomes[a] := 'appended';
      ELSIF ids[done + 1 : done + counts[a]] = ARRAY(
        SELECT id FROM charter_log.records WHERE stream = streams[a] COLLATE "C"
          AND revision >= revisions[a] AND revision < revisions[a] + counts[a] ORDER BY revision
      ) THEN
        outcomes[a] := 'appended';
      ELSE
        outcomes[a] := CASE WHEN allowed THEN 'conflict' ELSE 'refused' END;
      END IF;
      FOR r IN done + 1 .. done + counts[a] LOOP
        IF writing THEN
          head := head + 1;
          INSERT INTO charter_log.records VALUES (
            head, revisions[a] + r - done - 1, ids[r], streams[a], types[r], hashes[r],
            convert_from(substr(bodies, byte, data_sizes[r]), 'UTF8'),
            substr(bodies, byte + data_sizes[r], content_sizes[r])
          );
        END IF;
        byte := byte + data_sizes[r] + coalesce(content_sizes[r], 0);
      END LOOP;
      done := done + counts[a];
    END LOOP;
    PERFORM pg_notify('${CHANNEL}', head::text);
  END $append$;
END $create$`;
