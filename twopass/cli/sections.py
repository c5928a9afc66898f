"""A command's help with its options in sections, the everyday ones first."""

import click

from twopass.grouping import grouped

_SECTIONS = {
    "What to compare": "context context_file text_fields against pool",
    "How to judge": "preset effort model",
    "What to get": "top survivors output as_json",
    "More on the fields": "id_field within near weight_field category_field",
    "More on the output": "columns sums collects name_groups language split themes theme_names",
    "A pool": "sync force supersede",
    "Reading FILE": "format encoding delimiter header_row sheet list_key unit context_encoding",
    "Overruling": "corrections pinned decisions",
    "Judging and ranking": "criteria rank_by prioritize survivor allow_removal strategy cascade prompts_dir",
    "Checking the judge": "min_score band similarity_checks withhold_conflicts repair_rounds",
    "The chat model": "base_url api_key temperature reasoning_effort max_output_tokens timeout attempts",
    "Cost and speed": "dry_run max_calls max_tokens concurrency requests_per_minute",
    "Long lists": "checkpoint scheduler batch_size batch_tokens max_item_chars cross_rounds",
    "Local models": "models_dir onnx_provider embedding_model reembed",
    "Caches": "cache_dir cache_embeddings cache_replies",
}
_OTHER = "Other options"


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        places = [(name, title) for title, names in _SECTIONS.items() for name in names.split()]
        options = (option for option in self.get_params(ctx) if isinstance(option, click.Option))
        lines = {option.name: line for option in options if (line := option.get_help_record(ctx))}
        sections = grouped((title, lines.pop(name)) for name, title in places if name in lines)
        for title, own in (sections | {_OTHER: list(lines.values())}).items():
            with formatter.section(title):
                formatter.write_dl(own)
