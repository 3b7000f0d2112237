import type { ComponentChildren } from "preact";

export function Section(props: { title: string; actions?: ComponentChildren; children?: ComponentChildren }) {
  return (
    <section class="card" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.actions}
      </header>
      {props.children}
    </section>
  );
}

export function Table({ headings, children }: { headings: string[]; children: ComponentChildren }) {
  return (
    <table>
      <thead>
        <tr>
          {headings.map((heading) => (
            <th>{heading}</th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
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
