export interface MoneyProps {
  projectId: string;
  /** Formats cents in the project's currency. */
  money(cents: number): string;
}
