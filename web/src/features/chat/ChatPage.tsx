import { useQuery } from '@tanstack/react-query';
import { Link, useParams } from '@tanstack/react-router';
import { chatQuery } from '@/api/chats';
import { isNotFound } from '@/api/client';
import { type Folder, useFolderOf } from '@/api/folders';
import { logQuery } from '@/api/log';
import type { Chat } from '@/api/types';
import { ChatMenu } from '@/shared/ChatMenu';
import { PageState } from '@/shared/PageState';
import { Page } from '@/ui/Page';
import { Loaded } from '@/ui/States';
import { Conversation } from './Conversation';

export function ChatPage() {
  const { chatId } = useParams({ from: '/shell/chats/$chatId' });
  const { data, error, refetch } = useQuery(chatQuery(chatId));
  if (!data || isNotFound(error)) return <PageState what="chat" error={error} retry={refetch} />;
  return <LoadedChat chat={data} />;
}

function LoadedChat({ chat }: { chat: Chat }) {
  const folder = useFolderOf(chat);
  const log = useQuery(logQuery(chat.id));
  return (
    <Page
      title={chat.title}
      parent={folder && <FolderName folder={folder} />}
      actions={<ChatMenu chat={chat} label="Chat actions" />}
    >
      <Loaded query={log}>
        {(state) => <Conversation chat={chat} folder={folder} log={state} />}
      </Loaded>
    </Page>
  );
}

function FolderName({ folder: { name, project } }: { folder: Folder }) {
  if (!project) return name;
  return (
    <Link to="/projects/$project" params={{ project: project.slug }}>
      {name}
    </Link>
  );
}
