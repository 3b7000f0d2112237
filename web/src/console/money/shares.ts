/** What each part of a payment is called on the screen. */
export const SHARES = {
  reward: "base pay",
  bonus: "bonus",
  over_cap: "pay over the cap",
  extra: "extra pay",
  donation: "donation",
};
