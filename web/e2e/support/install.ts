import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';

const BINARY = resolve(process.env.BINARY ?? '../target/debug/workstead');
const RUN_SQL = 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])';

/** The real binary, with a data folder and an environment of its own. */
export class Install {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'workstead-e2e-')));
  /** The sign-in link that the server printed. */
  link = '';
  url = '';
  log = '';
  private server?: ChildProcess;
  private token?: string;
  private readonly options;

  constructor(settings: Record<string, string>) {
    const home = join(this.root, 'user');
    mkdirSync(home);
    const env = {
      PATH: process.env.PATH,
      HOME: home,
      WORKSTEAD_DATA: join(this.root, 'data'),
      ...settings,
    };
    this.options = { env, cwd: home };
  }

  /** Starts the server, on the same port as before if it has run already. `wrapper` runs it. */
  async start(wrapper: string[] = []) {
    const address = this.url ? new URL(this.url).host : '127.0.0.1:0';
    const [program, ...words] = [...wrapper, BINARY, 'serve', '--listen', address];
    const server = spawn(program, words, this.options);
    this.server = server;
    server.stderr.on('data', (text: Buffer) => (this.log += text.toString()));
    for await (const line of createInterface(server.stdout)) {
      const link = /http:\S+\/sign-in#\S+/.exec(line)?.[0];
      if (!link) continue;
      this.link = link;
      this.url = new URL(link).origin;
      return;
    }
    throw new Error(`The server printed no sign-in link:\n${this.log}`);
  }

  async kill() {
    if (this.server?.kill('SIGKILL')) await once(this.server, 'exit');
  }

  async remove() {
    await this.kill();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 3 });
  }

  /** Calls the API as a script would. */
  async api<Answer = { id: string }>(method: string, path: string, body?: object): Promise<Answer> {
    this.token ??= this.createToken();
    const response = await fetch(`${this.url}/api/v1${path}`, {
      method,
      headers: { Authorization: `Bearer ${this.token}`, 'Content-Type': 'application/json' },
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
    return JSON.parse(text || 'null') as Answer;
  }

  /** For what would take too long to bring about for real. */
  sql(script: string) {
    execFileSync('python3', ['-c', RUN_SQL, join(this.root, 'data/workstead.db'), script]);
  }

  /** Another sign-in link for the install's owner. */
  async newLink() {
    const { token } = await this.api<{ token: string }>('POST', '/sign-in-codes');
    return `${this.url}/sign-in#${token}`;
  }

  project(project: { name: string } & Record<string, string>) {
    return this.api<{ id: string; path: string }>('POST', '/projects', project);
  }

  /** The tool exceptions that are stored for the settings, or for what `owner` leads to. */
  async switches(owner: string) {
    const { off, on } = await this.api<Record<'off' | 'on', string[]>>('GET', `${owner}/tools`);
    return { off, on };
  }

  /** Makes a git repository with these files committed, and returns its path. */
  repository(name: string, files: Record<string, string>): string {
    const folder = join(this.root, name);
    mkdirSync(folder);
    for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
    this.git(folder, 'init');
    this.git(folder, 'add', '.');
    this.git(
      folder,
      '-c',
      'user.name=Test',
      '-c',
      'user.email=test@example.com',
      'commit',
      '-m',
      'Start',
    );
    return folder;
  }

  git(folder: string, ...command: string[]): string {
    return execFileSync('git', command, { ...this.options, cwd: folder, stdio: 'pipe' }).toString();
  }

  private createToken(): string {
    const output = execFileSync(BINARY, ['token', 'create', '--json'], this.options);
    return (JSON.parse(output.toString()) as { token: string }).token;
  }
}
