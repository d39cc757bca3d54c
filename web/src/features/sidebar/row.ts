/** A line of the sidebar. The router marks the link to the open page. */
export const ROW =
  'flex h-8 w-full min-w-0 items-center gap-2.5 rounded-lg px-2 -outline-offset-2 hover:bg-tint aria-[current=page]:bg-tint aria-[current=page]:text-ink pointer-coarse:h-10 [&>svg]:text-muted';
