/**
 * localStorage. A browser may deny that to a page in another site's frame, or find it full; the text then
 * goes into the tab's history entry, which outlasts a reload but not the tab.
 */
export const storage = {
  get(key: string): string | null {
    try {
      return history.state?.[key] ?? localStorage.getItem(key);
    } catch {
      return null;
    }
  },

  /** Stores the text, or removes the key for null. Returns whether it will outlast the tab. */
  set(key: string, text: string | null): boolean {
    const inHistory = (value: string | null) => history.replaceState({ ...history.state, [key]: value }, "");
    try {
      if (history.state?.[key]) inHistory(null);
      if (text === null) localStorage.removeItem(key);
      else localStorage.setItem(key, text);
      return true;
    } catch {
      inHistory(text);
      return false;
    }
  },
};

export const OPERATOR_TOKEN = "keytrack.operator";
