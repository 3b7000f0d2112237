const MESSAGES: Record<string, [title: string, text: string]> = {
  budget: [
    "The budget does not cover another job now",
    "There is more work, and it goes on when money is free. Please try again later.",
  ],
  flagged: ["Your work is being looked at", "You can go on once the project's operator has done that."],
  "no-test": ["This project cannot take new workers now", "Please try again later."],
};

/** What to tell a worker who gets no job. `reason` is the server's. */
export function noJobMessage(reason: string, onMarket: boolean): [title: string, text: string] {
  const [title, text] = MESSAGES[reason] ?? ["No jobs are left", "Thank you. More may come later."];
  return [title, onMarket ? "Please return this task on the market." : text];
}
