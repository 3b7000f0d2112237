import type { ComponentChildren } from "preact";

/** `isPage` if the page has no other heading. */
export function Section(props: {
  title: string;
  isPage?: boolean;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}) {
  return (
    <section class="card" aria-label={props.title}>
      <header>
        {props.isPage ? <h1>{props.title}</h1> : <h2>{props.title}</h2>}
        {props.actions}
      </header>
      {props.children}
    </section>
  );
}

export function Table({ headings, children }: { headings: string[]; children: ComponentChildren }) {
  return (
    <div class="scrolls" tabIndex={0}>
      <table>
        <thead>
          <tr>{headings.map((heading) => (heading ? <th>{heading}</th> : <td />))}</tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** Named values side by side. Null and undefined ones are left out. */
export function Figures({ figures }: { figures: Record<string, string | number | null | undefined> }) {
  return (
    <dl class="figures">
      {Object.entries(figures).map(
        ([name, value]) =>
          value != null && (
            <div>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
