/** opencode gives this to its terminal's plugins. */
declare module '@opentui/solid' {
  interface Element {
    isDestroyed: boolean;
  }
  export function createElement(tag: 'text'): Element;
  export function setProp(element: Element, name: string, value: unknown): void;
}
