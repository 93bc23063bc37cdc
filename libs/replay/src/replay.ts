import {
  evolveControl,
  evolveTallies,
  evolveTree,
  initialControl,
  initialTallies,
  initialTree,
  type Control,
  type Tallies,
  type Tree,
} from '@charter/authority';
import { CONTROL_STREAM, type Event } from '@charter/contracts';

/** A decision cites a control revision that it read moments before, so only the latest are kept. */
const CONTROLS_KEPT = 1_024;

function isSessionStream(stream: string): boolean {
  return stream.startsWith('session-');
}

function isOver({ root, sessions, actions, requests }: Tree): boolean {
  return (
    sessions.size === 1 &&
    actions.size + requests.size === 0 &&
    sessions.get(root?.id ?? '')?.state !== 'live'
  );
}

/** The state that policy held at each point of a log. It keeps only what is open, however long the log is. */
export class Replay {
  control: Control = initialControl();
  private readonly controls = new Map<number, Control>();
  private readonly trees = new Map<string, Tree>();
  private readonly tallies = new Map<string, Tallies>();

  controlAt(revision: number): Control | undefined {
    return this.controls.get(revision);
  }

  /** Nothing once all of its sessions have stopped and all of their actions have ended. */
  treeOf(stream: string): Tree | undefined {
    return this.trees.get(stream);
  }

  talliesOf(workspace: string): Tallies {
    let tallies = this.tallies.get(workspace);
    if (!tallies) this.tallies.set(workspace, (tallies = initialTallies()));
    return tallies;
  }

  /** Takes every event, in the order of the log. Trees and tallies change in place. */
  fold(event: Event): void {
    if (event.stream === CONTROL_STREAM) {
      this.control = evolveControl(this.control, event);
      this.controls.set(event.revision, this.control);
      this.controls.delete(event.revision - CONTROLS_KEPT);
    } else if (isSessionStream(event.stream)) this.foldTree(event);
    else if (event.type === 'limit.used') evolveTallies(this.talliesOf(event.workspace), event);
  }

  private foldTree(event: Event): void {
    if (event.revision === 0) this.trees.set(event.stream, initialTree());
    const tree = this.trees.get(event.stream);
    if (!tree) return;
    evolveTree(tree, event);
    if (tree.closed.size > 0) tree.closed.clear();
    if (isOver(tree)) this.trees.delete(event.stream);
  }
}
