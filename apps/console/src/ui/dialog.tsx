import type { Input, Output, VerbKey } from '@charter/client';
import { useId, useState, type ReactNode } from 'react';
import { useCommand, useMayAct } from '../api.ts';
import { useKeys } from './keys.ts';
import { Failure } from './layout.tsx';
import { Text } from './text.tsx';

function show(dialog: HTMLDialogElement | null): (() => void) | undefined {
  dialog?.showModal();
  // Closing it before it leaves the page gives the focus back to what had it.
  return () => dialog?.close();
}

export function Dialog({
  title,
  onClose,
  children,
}: {
  title: string;
  onClose: () => void;
  children: ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <dialog ref={show} aria-labelledby={id} closedby="any" onClose={onClose}>
      <h2 id={id}>
        <Text>{title}</Text>
      </h2>
      {children}
    </dialog>
  );
}

interface Field {
  label: string;
  kind?: 'secret';
  required?: boolean;
  initial?: string;
}

interface CommandProps<Key extends VerbKey> {
  verb: Key;
  /** Gets the text of the field, or undefined if that is blank. */
  input: (text: string | undefined) => Input<Key>;
  label: string;
  title: string;
  field?: Field;
  shortcut?: string;
  look?: 'primary' | 'danger' | 'quiet';
  onDone?: (output: Output<Key>) => void;
  /** What will happen. */
  children: ReactNode;
}

/** A button that says what a verb will do, and runs it once that is confirmed. */
export function Command<Key extends VerbKey>(props: CommandProps<Key>): ReactNode {
  const { label, shortcut, look } = props;
  const [open, setOpen] = useState(false);
  const mayAct = useMayAct();
  useKeys(shortcut && mayAct ? { [shortcut]: () => setOpen(true) } : {});
  return (
    mayAct && (
      <>
        <button className={`button ${look ?? ''}`} aria-keyshortcuts={shortcut} onClick={() => setOpen(true)}>
          {label}
          {shortcut && <kbd aria-hidden>{shortcut}</kbd>}
        </button>
        {open && <Confirmation {...props} onClose={() => setOpen(false)} />}
      </>
    )
  );
}

function Confirmation<Key extends VerbKey>(props: CommandProps<Key> & { onClose: () => void }): ReactNode {
  const { verb, input, label, title, field, look, onDone, onClose, children } = props;
  const command = useCommand(verb);
  const [text, setText] = useState(field?.initial ?? '');
  const send = async (): Promise<void> => {
    const output = await command.mutateAsync(input(text.trim() || undefined));
    onClose();
    onDone?.(output);
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          // A failure shows in the dialog.
          if (!command.isPending) send().catch(() => undefined);
        }}
      >
        <p className="muted">{children}</p>
        {field && <TextField field={field} text={text} onChange={setText} />}
        <Failure error={command.error} />
        <div className="dialog-foot">
          <button
            className={`button ${look === 'danger' ? 'destructive' : 'primary'}`}
            aria-busy={command.isPending}
          >
            {label}
          </button>
          <button className="button" type="button" onClick={onClose}>
            Cancel
          </button>
        </div>
      </form>
    </Dialog>
  );
}

/** Always a text area, since a single-line field would drop the line breaks of a pasted private key. */
function TextField({
  field,
  text,
  onChange,
}: {
  field: Field;
  text: string;
  onChange: (text: string) => void;
}): ReactNode {
  return (
    <label className="field">
      {field.label}
      <textarea
        className={field.kind}
        rows={2}
        required={field.required}
        autoComplete="off"
        spellCheck={field.kind !== 'secret'}
        value={text}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          event.currentTarget.form?.requestSubmit();
        }}
      />
    </label>
  );
}
