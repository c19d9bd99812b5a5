# For working on the book, and for marking: book/reference/teaching.md has the commands.
FROM python:3.11-bookworm

RUN useradd --create-home teacher && install -d -o teacher /book
USER teacher
WORKDIR /book

# The environment is made now, so that marking needs no network. Anyone may write to it,
# since the container runs under the user id of whoever starts it. Only their owner could renew
# the activation scripts, which make does not use.
COPY --chown=teacher . .
RUN umask 000 && make .venv/.installed && rm .venv/bin/[Aa]ctivate*
