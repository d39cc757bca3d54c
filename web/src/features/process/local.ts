/** The state of a form that changes only the draft, and so can neither wait nor fail. */
export const LOCAL = { isPending: false, error: null };
