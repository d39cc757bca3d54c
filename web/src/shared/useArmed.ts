import { useEffect, useState } from 'react';

/** A click this soon after a card appeared or moved was aimed at whatever was there before. */
const ARM_MS = 600;

/** Whether a list's cards have stood still long enough to be answered. */
export function useArmed(cards: { id: string }[]): boolean {
  const order = cards.map(({ id }) => id).join();
  const [armedOrder, setArmedOrder] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(() => setArmedOrder(order), ARM_MS);
    return () => clearTimeout(timer);
  }, [order]);
  return armedOrder === order;
}
