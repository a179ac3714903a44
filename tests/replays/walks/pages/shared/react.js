import { useState } from 'react';
import { createRoot } from 'react-dom/client';
import { changed, main } from './report.js';

export const show = (page) => createRoot(main).render(page);

/** State that is reported whenever it is set to something else. */
export function useReported(name, initial, report = changed) {
  const [value, setValue] = useState(initial);
  const set = (next) => {
    if (JSON.stringify(next) !== JSON.stringify(value)) report(name, next);
    setValue(next);
  };
  return [value, set];
}
