/** PostgreSQL refuses an index entry over 2,704 bytes. This leaves room for its headers and for numbers. */
const INDEX_ENTRY_BYTES = 2600;

const COLUMN = /^(\w+)\s+(String|Int|Float|Boolean|Bytes)(\?)?(\s+@id)?$/;
const INDEX = /^@@index\(\[(.+)\](,\s*map:\s*"\w+")?\)$/;

/** Describes a project's tables for the bulk writer, and refuses what that writer could not honour. */
export function tablesOf({ path, models }) {
  const blocks = models.replace(/\/\/.*/g, '').matchAll(/^\s*model\s+(\w+)\s*\{([^}]*)\}/gm);
  return [...blocks].map(([, name, body]) => {
    const where = `Model ${name} in ${path}/prisma/models.prisma`;
    const columns = [];
    const indexes = [['id']];
    for (const line of body.split('\n').map((text) => text.trim())) {
      const [column, index] = [COLUMN.exec(line), INDEX.exec(line)];
      if (column) columns.push({ name: column[1], type: column[2] });
      else if (index) indexes.push(index[1].split(',').map((part) => /\w+/.exec(part)[0]));
      else if (line) {
        throw new Error(
          `${where} has "${line}". Use only String, Int, Float, Boolean and Bytes columns, @id and @@index.`,
        );
      }
    }
    if (!/^\s*id\s+String\s+@id\s*$/m.test(body)) throw new Error(`${where} needs "id String @id".`);

    for (const index of indexes) {
      const strings = columns.filter((column) => column.type === 'String' && index.includes(column.name));
      const share = Math.floor(INDEX_ENTRY_BYTES / strings.length);
      for (const column of strings) column.maxBytes = Math.min(column.maxBytes ?? share, share);
    }
    return [name, columns];
  });
}
