import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { clsx } from 'clsx';
import { Bot, Mic, MicOff, Square, X } from 'lucide-react';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import type { LogState } from '@/api/log-state';
import { mediaModelsQuery } from '@/api/media';
import type { Agent } from '@/api/types';
import { toSettings } from '@/shared/links';
import { showError } from '@/shared/useAction';
import { Button, IconButton } from '@/ui/Button';
import { Notice } from '@/ui/Notice';
import { Loaded } from '@/ui/States';
import { Call, type CallState, OPENING } from './call';

interface Props {
  chatId: string;
  agent?: Agent;
  log: LogState;
  /** The run that is going. */
  runId?: string;
  /** The run waits for a person or a budget. */
  waiting: boolean;
  onClose: () => void;
}

/** Stands in for the composer. The chat above it is the transcript. */
export function VoiceMode(props: Props) {
  const models = useQuery(mediaModelsQuery);
  return (
    <section
      aria-label="Voice mode"
      className="relative flex min-h-24 flex-col justify-center gap-3 rounded-2xl border border-edge bg-raised p-4 pr-12 shadow-card"
    >
      <Loaded query={models}>
        {({ listening, speaking }) =>
          listening && speaking ? (
            <Talk {...props} />
          ) : (
            <Notice tone="info">
              Voice mode needs a model for listening and one for speaking. An admin chooses them in{' '}
              <Link {...toSettings('media')} className="link">
                Settings
              </Link>
              .
            </Notice>
          )
        }
      </Loaded>
      <IconButton
        icon={X}
        label="End voice mode"
        className="absolute top-3 right-3"
        onClick={props.onClose}
      />
    </section>
  );
}

function status(state: CallState, { runId, waiting }: Props): string {
  if (state.hearing) return 'Hearing you…';
  if (state.pending > 0) return 'Transcribing…';
  if (state.saying) return 'Speaking';
  if (waiting) return 'Waiting for you, above';
  if (runId) return 'Working…';
  return {
    opening: 'Waiting for the microphone…',
    on: 'Listening',
    muted: 'Muted',
    failed: 'No microphone',
  }[state.microphone];
}

function Talk(props: Props) {
  const { chatId, agent, log, runId } = props;
  const [state, setState] = useState(OPENING);
  const call = useRef<Call>(null);
  const halo = useRef<HTMLDivElement>(null);
  const muter = useRef<HTMLButtonElement>(null);

  const begin = useEffectEvent(
    () =>
      new Call(chatId, log, {
        onChange: setState,
        // Too often for a render.
        onLevel: (level) => halo.current?.style.setProperty('--level', `${Math.min(1, level * 8)}`),
      }),
  );
  useEffect(() => {
    const begun = (call.current = begin());
    begun.unmute();
    muter.current?.focus();
    return () => begun.end();
  }, []);
  useEffect(() => call.current?.follow(log, runId), [log, runId]);

  const interrupt = () => void call.current?.interrupt().catch(showError);
  const onKey = useEffectEvent(({ key, defaultPrevented }: KeyboardEvent) => {
    // A menu or a dialog that it closes has taken it.
    if (key === 'Escape' && !defaultPrevented) interrupt();
  });
  useEffect(() => {
    window.addEventListener('keydown', onKey);
    return () => window.removeEventListener('keydown', onKey);
  }, []);

  const isOff = state.microphone === 'muted' || state.microphone === 'failed';
  const hint = isOff ? 'Nothing is heard.' : 'Speak, and pause to send.';
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-3">
        <div ref={halo} className="relative size-14 shrink-0 [--level:0]">
          <div
            className={clsx(
              'absolute -inset-1.5 rounded-full bg-accent/25 transition-opacity',
              state.saying ? 'motion-safe:animate-pulse' : 'opacity-(--level)',
            )}
          />
          <div
            role="img"
            aria-label={agent?.name ?? 'Agent'}
            className="relative flex size-full items-center justify-center rounded-full border bg-sunken text-3xl"
          >
            {agent?.avatar.length ? agent.avatar : <Bot className="size-7 text-muted" />}
          </div>
        </div>
        <div className="min-w-0 grow basis-40">
          <p className="truncate text-xs text-muted">{agent?.name}</p>
          <p className="text-base font-medium">{status(state, props)}</p>
          <p className="truncate text-muted">
            {state.saying ?? (state.heard ? `“${state.heard}”` : hint)}
          </p>
        </div>
        <div className="flex gap-2">
          <Button
            icon={Square}
            title="Or speak, or press Escape"
            aria-keyshortcuts="Escape"
            disabled={!runId && !state.saying}
            className="*:size-3 *:fill-current"
            onClick={() => {
              interrupt();
              muter.current?.focus();
            }}
          >
            Interrupt
          </Button>
          <Button
            ref={muter}
            icon={isOff ? MicOff : Mic}
            look={isOff ? 'primary' : 'plain'}
            onClick={() => (isOff ? call.current?.unmute() : call.current?.mute())}
          >
            {state.microphone === 'failed' ? 'Try again' : isOff ? 'Unmute' : 'Mute'}
          </Button>
        </div>
      </div>
      {state.problem && <Notice tone="bad">{state.problem}</Notice>}
    </>
  );
}
