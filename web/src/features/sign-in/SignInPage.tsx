import { useMutation } from '@tanstack/react-query';
import { useNavigate, useRouteContext } from '@tanstack/react-router';
import { signIn } from '@/api/session';
import { Field } from '@/ui/Field';
import { Form } from '@/ui/Form';
import { LonePage } from '@/ui/Page';

export function SignInPage() {
  const navigate = useNavigate();
  const { refusal } = useRouteContext({ from: '/sign-in' });
  const paste = useMutation({
    mutationFn: (link: string) => signIn(link.slice(link.indexOf('#') + 1)),
    onSuccess: () => navigate({ to: '/', replace: true }),
  });
  return (
    <LonePage
      title="Sign in to Workstead"
      lead={
        <>
          Run <code className="rounded bg-tint px-1 py-0.5 text-sm text-ink">workstead open</code>{' '}
          on the machine where Workstead runs. It prints a link that signs you in.
        </>
      }
    >
      <Form
        action="Sign in"
        state={paste.isIdle ? { isPending: false, error: refusal } : paste}
        onSubmit={(field) => paste.mutate(field('link'))}
      >
        <Field
          autoFocus
          label="Sign-in link"
          name="link"
          placeholder={`${location.origin}/sign-in#…`}
          hint="Open the link, or paste it here. Each link works once."
        />
      </Form>
    </LonePage>
  );
}
