cuninja(1)

# NAME

cuninja, cuninja-nvcc - build CUDA projects with editable PTX

# SYNOPSIS

*cuninja* _command_ [_option_...]

*cuninja-nvcc* [_nvcc_] _argument_...

# DESCRIPTION

*cuninja* reads a JSON description of a CUDA project and writes Ninja or Make
rules with one edge for each stage of a compile. An edited PTX file is relinked
without a recompile, and is never overwritten.

*cuninja-nvcc* takes nvcc's command line and gives an existing Makefile or CMake
project the same pipeline.

# COMMANDS

*gen* [*-D* _name_=_value_]... [*-U* _name_]... [*--backend* ninja|make]
	Write the rules and compile_commands.json. The build folder remembers *-D*
	values until *-U* forgets them.

*build* [*-D* ...] [*-U* ...] [*--backend* ...] [*-j* _n_] [*-v*] [_target_...]
	Generate if needed, then run Ninja or Make. *-v* prints each command.

*init*
	Write a first description for the sources in and below its folder.

*ptx path* _source_
	Print the paths of the editable PTX files.

*ptx status* [*--check*] [_source_]
	List hand edits and pins. *--check* fails on unpinned edits and stale pins.

*ptx diff* [_source_]
	Show them against the compiler's PTX.

*ptx pin* _source_, *ptx unpin* _source_
	Save the hand edits under ptx/, to be committed; remove them from there.

*ptx reset* _source_
	Drop the hand edits, and print where a copy is kept.

*ptx keep* _source_
	Accept a stale edit or pin against the compiler's new PTX.

*report* [*--json*] [*--filter* _text_] [*--arch* _n_] [*--max-registers* _n_] [*--no-spills*] [_target_...]
	Show each kernel's registers, spills and memory, and what the last build
	changed. The last two options make it a check.

*import* -- _command_...
	Run a build, and write a description that builds the same.

*doctor* [*-D* tools._name_=_path_]
	Show the toolchain, and what is missing or incompatible.

*schema*
	Print the description's JSON Schema.

# OPTIONS

*-f* _file_
	The description. The default is the build folder's, or else cuninja.json.

*-B* _folder_
	The build folder. The default is build.

*--target* _name_, *--arch* _n_, *--variant* _name_
	Narrow a *ptx* command.

*--help*, *--version*
	Print a command's usage; print the version.

# ENVIRONMENT

*NVCC*, *CUDACXX*, *CUDA_HOME*, *CUDA_PATH*, *CC*, *CXX*, *NVCC_CCBIN*, *PATH*
	Choose the tools, where neither *-D* nor the description does.

*NVCC_PREPEND_FLAGS*, *NVCC_APPEND_FLAGS*
	As for nvcc. A build folder keeps these and the above from the last *gen*.

*CUNINJA_DIR*
	Where *cuninja-nvcc* keeps its files, in place of .cuninja.

*CUNINJA_PINS*
	If "false", *cuninja-nvcc* builds without pins.

# EXIT STATUS

0 on success, 1 on failure, 2 on wrong usage.

# SEE ALSO

*ninja*(1), *make*(1), and the manual in share/doc/cuninja.
