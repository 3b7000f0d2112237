// The longest time for which the page neither changes nor shows that it is at work, and its open requests.
(() => {
  const AT_WORK = "progress:not(.ready), [aria-busy=true], p.message";
  let [last, longest, open] = [0, 0, 0];
  const sign = () => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  new MutationObserver(sign).observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  setInterval(() => document.querySelector(AT_WORK) && sign(), 50);

  const { fetch } = window;
  window.fetch = (...given) => (open++, fetch(...given).finally(() => setTimeout(() => open--, 30)));
  window.survey = {
    settled: () => open === 0,
    cost: () => (sign(), [longest / 1000, performance.memory.usedJSHeapSize / 1e6]),
  };
})();
