import {
  CalendarClock,
  CircleAlert,
  CircleHelp,
  ClipboardCheck,
  FileDiff,
  type LucideIcon,
  MessageCircle,
  Plug,
  Wallet,
} from 'lucide-react';
import type { Notice } from '@/api/inbox';

export const NOTICE_ICONS: Record<Notice['subject']['type'], LucideIcon> = {
  review: ClipboardCheck,
  'failed-placement': CircleAlert,
  decision: CircleHelp,
  proposal: FileDiff,
  budget: Wallet,
  'proposed-routine': CalendarClock,
  'proposed-edits': FileDiff,
  'failed-run': CircleAlert,
  'sign-in': Plug,
  word: MessageCircle,
};

export const TOPIC_TONES: Record<Notice['topic'], string> = {
  decisions: 'text-warn',
  failures: 'text-bad',
  words: 'text-muted',
};
