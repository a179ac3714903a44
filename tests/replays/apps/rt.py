"""Request Tracker on Perl and SQLite: long forms, menus that open on hover, and a rich editor."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from asking import packages, sqlite
from asking.app import PASSWORD, App
from asking.data import Data
from asking.processes import run, server

PROGRAM = Path("/usr/share/request-tracker5")
# Mail goes to a file.
SETTINGS = """Set($rtname, 'example.test');
Set($Organization, 'example.test');
Set($WebDomain, '127.0.0.1');
Set($WebPort, {port});
Set($DatabaseType, 'SQLite');
Set($DatabaseName, '{folder}/live.db');
Set($MailCommand, 'mbox');
Set($LogToSyslog, undef);
Set(%GnuPG, Enable => 0);
$RT::VarPath = '{folder}';
$RT::MasonDataDir = '{folder}/mason';
$RT::MasonSessionDir = '{folder}/sessions';
1;
"""
ADD = """use RT -init;
my $root = RT::CurrentUser->new('root');
while (my $subject = <STDIN>) {
    chomp $subject;
    my $ticket = RT::Ticket->new($root);
    $ticket->Create(Queue => 'General', Subject => $subject, Owner => 'root') or die;
}
"""


class RequestTracker(App):
    name = "rt"

    def install(self) -> None:
        packages.debian(
            *("request-tracker5", "rt5-standalone", "rt5-db-sqlite", "dbconfig-no-thanks"),
            answers="request-tracker5 request-tracker5/dbconfig-install boolean false\n",
        )
        for name in ("mason", "sessions", "settings"):
            (self.folder / name).mkdir()
        (self.folder / "password").write_text(PASSWORD)
        options = ["--action=init", "--dba-password=", "--root-password-file=password"]
        run(["/usr/sbin/rt-setup-database-5", *options], self.folder, self._configure())
        self.add(f"Request {n:02}" for n in range(1, 10))
        sqlite.copy(self._live(), self.folder / "seed.db")

    def add(self, subjects: Iterable[str]) -> None:
        command = ["perl", f"-I{PROGRAM}/lib", "-e", ADD]
        run(command, self.folder, self._configure(), "\n".join(subjects))

    def serve(self) -> AbstractContextManager[None]:
        options = [f"--port={self.port}", "--host=127.0.0.1", "--max-workers=3"]
        command = [f"{PROGRAM}/libexec/rt-server", *options]
        return server(command, self.folder, self.port, self._configure())

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self._live())

    def read(self) -> Data:
        return sqlite.read(
            self._live(),
            tickets="""SELECT id, Subject AS subject, Status AS status, Priority AS priority,
                Owner AS owner, Queue AS queue FROM Tickets""",
            # The editor wraps what was typed in a paragraph, and adds an empty one.
            messages="""SELECT a.id, t.Subject AS ticket, x.Type AS type,
                trim(replace(replace(replace(a.Content, '<p>', ''), '</p>', ''), '&nbsp;', ''),
                    char(10, 13, 32)) AS text
                FROM Attachments a JOIN Transactions x ON x.id = a.TransactionId
                JOIN Tickets t ON t.id = x.ObjectId AND x.ObjectType = 'RT::Ticket'
                WHERE x.Type IN ('Create', 'Comment', 'Correspond') AND a.Content != ''""",
        )

    def _configure(self) -> dict[str, str]:
        """Writes the settings, which name the port, and gives the environment that finds them."""
        settings = self.folder / "RT_SiteConfig.pm"
        settings.write_text(SETTINGS.format(port=self.port, folder=self.folder))
        return {
            "RT_SITE_CONFIG": str(settings),
            "RT_SITE_CONFIG_DIR": str(self.folder / "settings"),
        }

    def _live(self) -> Path:
        return self.folder / "live.db"
