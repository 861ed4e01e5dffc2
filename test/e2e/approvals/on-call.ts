import {
  type App,
  type AppOptions,
  type BotAccount,
  configMap,
  type Lab,
  run,
  waitFor,
} from '../../support/lab/index.js';
import type { Person, SlackStandIn } from '../../support/slack/index.js';
import type { Message } from '../../support/slack/message.js';
import type { Button } from '../../support/slack/reading.js';

const ENDED = /Done\.|did not work|Nothing was changed|result is unknown/;

/** A button in a thread, with the commands shown for it. */
export interface Offered {
  app: App;
  thread: Message;
  message: Message;
  button: Button;
  command: string;
  undo: string;
  confirmation: string;
}

export const settings = (release: string) => configMap('settings', { release });

/** The commands are behind the message's Details, under the fix's title. */
async function offeredIn(
  slack: SlackStandIn,
  app: App,
  thread: Message,
  message: Message,
  which: string,
): Promise<Offered> {
  const button = message.button(which) as Button;
  const place = message.blocks.findIndex(({ block_id }) => block_id === button.blockId);
  const title = message.blocks.slice(0, place).findLast(({ type }) => type === 'section');
  const heading = JSON.stringify(title).match(/\*(?:Fix|Undo)(: .*?\*)\\n/)?.[1];
  const details = heading ? (await detailsOf(slack, message)).blocks : [];
  const at = details.findIndex((block) => JSON.stringify(block).includes(`*Exact command${heading}`));
  const own = JSON.stringify(details.slice(at + 1, at + 3));
  const [command = '', undo = ''] = (own.match(/"kubectl patch (?:[^"\\]|\\.)*"/g) ?? []).map((text) =>
    JSON.parse(text),
  );
  const { confirm } = button.element as { confirm?: { text: { text: string } } };
  return { app, thread, message, button, command, undo, confirmation: confirm?.text.text ?? '' };
}

export async function detailsOf(slack: SlackStandIn, message: Message): Promise<Message> {
  const { responses } = await slack.approver.click(message, 'Details');
  return slack.waitFor('the details', () => responses[0]);
}

/** What the on-call does in Slack and in a terminal. */
export class OnCall {
  constructor(
    private readonly lab: Lab,
    readonly slack: SlackStandIn,
  ) {}

  /** A manual app whose first release is deployed, and whose second waits for a sync. */
  async waitingApp(base: string, options: AppOptions = {}): Promise<App> {
    const app = await this.lab.app(base, { manifests: [settings('1')], ...options });
    await app.sync();
    await app.healthy();
    await app.commit([settings('2')]);
    await app.outOfSync();
    return app;
  }

  async release({ target }: App): Promise<string> {
    return (await this.lab.kube.get({ kind: 'ConfigMap', namespace: target, name: 'settings' })).data.release;
  }

  /** Asks in a channel of its own, and answers the thread. */
  async diagnose(app: App): Promise<Message> {
    const channel = this.slack.addChannel();
    await this.slack.member.command(`diagnose ${app.name}`, { channel });
    return this.slack.waitForThread({ channel, button: 'diagnose' });
  }

  /** Asks until the fault has come far enough for this button. */
  offer(app: App, which: string): Promise<Offered> {
    let last = '';
    const ask = async () => {
      const thread = await this.diagnose(app);
      last = thread.threadText;
      const message = thread.replies.find((reply) => reply.button(which));
      return message && offeredIn(this.slack, app, thread, message, which);
    };
    return waitFor(`${which} for ${app.name}`, ask, { explain: () => last });
  }

  /** The button in the thread that an alert opened. */
  async alerted(app: App, which: string): Promise<Offered> {
    const thread = await this.slack.waitForThread({ channel: this.slack.channel, text: app.name, button: which });
    return this.next({ app, thread, message: thread }, which);
  }

  /** The button that comes later in the same thread. */
  async next({ app, thread, message }: Pick<Offered, 'app' | 'thread' | 'message'>, which: string): Promise<Offered> {
    const later = () => thread.replies.slice(thread.replies.indexOf(message) + 1);
    const holder = await this.slack.waitFor(`${which} for ${app.name}`, () =>
      later().find((reply) => reply.button(which)),
    );
    return offeredIn(this.slack, app, thread, holder, which);
  }

  /** What the thread is told once the button has run its course. */
  result({ thread, message }: Offered, from = thread.replies.indexOf(message) + 1): Promise<Message> {
    const find = () => thread.replies.slice(from).find(({ plain }) => ENDED.test(plain));
    return this.slack.waitFor('the result', find, { timeout: 120_000 });
  }

  async click(offered: Offered, person: Person = this.slack.approver): Promise<Message> {
    const from = offered.thread.replies.length;
    await person.click(offered.message, offered.button);
    return this.result(offered, from);
  }

  /** A click that is meant to write. Answers the result's text. */
  async approve(offered: Offered, person?: Person): Promise<string> {
    this.lab.expectWrite(offered.app);
    return (await this.click(offered, person)).plain;
  }

  /** A click that is meant to be turned away. Answers what the person alone is told. */
  async turnedAway({ message, button }: Offered, person: Person, forged = {}): Promise<string> {
    const after = await person.click(message, button, forged);
    return (await this.slack.waitFor('a private answer', () => after.responses[0])).plain;
  }

  shell(command: string, cwd?: string): Promise<string> {
    return run('sh', ['-c', command], { env: this.lab.adminEnv(), cwd });
  }
}

/** How many of the account's writes to this app went through. */
export async function writesTo(account: BotAccount, { name }: App): Promise<number> {
  return (await account.writes()).filter((write) => write.name === name && write.code === 200).length;
}
