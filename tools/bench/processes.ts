import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { type Bot, CLI } from '../../test/support/bot.js';
import type { SlackStandIn } from '../../test/support/slack/index.js';
import type { Fault } from './scenarios.js';

/** What Node gives its heap in a container with the chart's limit of 512Mi. Without a limit, it collects garbage late. */
export const HEAP_LIMIT = '--max-old-space-size=256';

// Not `maxRSS`, which a child inherits from the process that started it.
const REPORT_STATUS = `data:text/javascript,import { readFileSync } from 'node:fs';
  process.on('exit', () => console.error(readFileSync('/proc/self/status', 'utf8')));`;

const peakIn = (status: string): number => Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) / 1024;

/** The whole `argo-doctor diagnose` process: its time, and its peak memory in MB. */
export async function runCli(kubeconfig: string, { app, rule }: Fault): Promise<{ time: number; memory: number }> {
  const start = performance.now();
  const child = spawn(process.execPath, ['--import', REPORT_STATUS, CLI, 'diagnose', app.name, '--json'], {
    env: { KUBECONFIG: kubeconfig },
  });
  const [out, status] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const time = performance.now() - start;
  if (JSON.parse(out).findings[0]?.rule !== rule) throw new Error(`Expected ${rule}:\n${out}`);
  return { time, memory: peakIn(status) };
}

/** From the slash command leaving Slack to the right diagnosis standing in its thread, in an idle channel. */
export async function askInSlack(slack: SlackStandIn, { app, rule }: Fault): Promise<number> {
  const channel = slack.addChannel();
  const { sentAt } = await slack.member.command(`diagnose ${app.name}`, { channel });
  return (await slack.waitForMessage({ channel, text: rule })).postedAt - sentAt;
}

export function peakMemory({ pid }: Bot): number {
  return peakIn(readFileSync(`/proc/${pid}/status`, 'utf8'));
}

export function residentMemory({ pid }: Bot): number {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}
