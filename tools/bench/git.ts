import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { HEAP_LIMIT } from './processes.js';

export async function measureGit(): Promise<void> {
  const script = fileURLToPath(new URL('git-process.ts', import.meta.url));
  execFileSync(process.execPath, [HEAP_LIMIT, '--import', 'tsx', script], { stdio: 'inherit' });
}
