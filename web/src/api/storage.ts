/** localStorage, which a browser may deny to a page in another site's frame, or find full. */
export const storage = {
  get(key: string): string | null {
    try {
      return localStorage.getItem(key);
    } catch {
      return null;
    }
  },

  /** Stores the text, or removes the key for null. Returns whether the browser allowed it. */
  set(key: string, text: string | null): boolean {
    try {
      if (text === null) localStorage.removeItem(key);
      else localStorage.setItem(key, text);
      return true;
    } catch {
      return false;
    }
  },
};

export const OPERATOR_TOKEN = "keytrack.operator";
