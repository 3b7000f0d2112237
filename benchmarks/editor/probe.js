// Runs in the page before the editor does. Times are from an input event's own timestamp to the end of the
// first rendering after the page has changed.
window.probe = {
  lastInput: {},

  painted() {
    return new Promise((resolve) =>
      requestAnimationFrame(() => {
        const channel = new MessageChannel();
        channel.port1.onmessage = () => resolve(performance.now());
        channel.port2.postMessage(null);
      }),
    );
  },

  /** Resolves when an element that matches has been painted, after a moment when none did. */
  appears(selector) {
    let absent = !document.querySelector(selector);
    return new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!document.querySelector(selector)) absent = true;
        else if (absent) {
          observer.disconnect();
          resolve(this.painted());
        }
      });
      observer.observe(document, { subtree: true, childList: true, attributeFilter: ["data-frame", "data-path", "aria-busy", "class"] });
    });
  },

  expect(selectors) {
    this.expected = Promise.all(selectors.map((selector) => this.appears(selector)));
  },

  async since(type) {
    return (await this.expected).map((time) => time - this.lastInput[type]);
  },

  /** The frame numbers that are put on the stage from now on, with their times. */
  record() {
    const stage = document.querySelector(".stage");
    const shown = (this.shown = new Map());
    const note = () => shown.has(stage.dataset.frame) || shown.set(stage.dataset.frame, performance.now());
    new MutationObserver(note).observe(stage, { attributeFilter: ["data-frame"] });
  },
};

for (const type of ["keydown", "pointerdown", "pointerup"]) {
  addEventListener(type, (event) => (probe.lastInput[type] = event.timeStamp), true);
}
probe.firstFrame = probe.appears('.stage[data-frame="0"]');
