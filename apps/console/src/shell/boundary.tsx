import { RotateCw } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { Empty, Page } from '../ui/layout.tsx';

/** Keeps the menu working when a page fails, as the graph's does if its script is gone after an upgrade. */
export class Boundary extends Component<{ children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    if (!this.state.failed) return this.props.children;
    return (
      <Page title="This page failed">
        <Empty icon={RotateCw} title="Reload to try again">
          Charter may have been upgraded since you opened it. The browser’s console has the cause.
        </Empty>
      </Page>
    );
  }
}
