# What the reader of Python knows. A program is fully listed only if it keeps to the first six lists.

syntax: >
  Expr Assign AugAssign AnnAssign Delete Pass Break Continue Return Raise Assert If For While With
  Try ExceptHandler Import ImportFrom FunctionDef Lambda Global Nonlocal Yield YieldFrom
  Constant Name Attribute Subscript Slice Starred Call NamedExpr BoolOp BinOp UnaryOp Compare IfExp
  JoinedStr FormattedValue List Tuple Set Dict ListComp SetComp DictComp GeneratorExp
  alias arg arguments comprehension keyword withitem

# These may be imported. Nothing in one is harmless unless it is listed below.
modules: >
  ast base64 binascii bisect collections copy csv datetime decimal difflib fnmatch fractions
  functools glob hashlib heapq html io itertools json math operator os os.path pathlib platform pprint
  random re secrets shlex statistics string struct sys textwrap time tomllib unicodedata urllib
  urllib.parse uuid yaml

# These may be passed around freely. Whatever they return has only harmless `attributes`.
values: >
  __name__ abs all any ascii bin bool bytearray bytes callable chr complex dict dir divmod enumerate
  exit filter float format frozenset hasattr hash hex id int isinstance iter len list map max min next
  oct ord pow print quit range repr reversed round set slice sorted str sum tuple zip
  Exception ArithmeticError AssertionError AttributeError BrokenPipeError EOFError FileExistsError
  FileNotFoundError ImportError IndexError IOError IsADirectoryError KeyboardInterrupt KeyError
  LookupError NameError OSError OverflowError PermissionError RuntimeError StopIteration SystemExit
  TypeError UnicodeDecodeError UnicodeEncodeError UnicodeError ValueError ZeroDivisionError
  ast.dump ast.literal_eval ast.unparse ast.walk ast.get_docstring ast.iter_child_nodes
  ast.Assign ast.AsyncFunctionDef ast.Call ast.ClassDef ast.FunctionDef ast.Import ast.ImportFrom
  ast.Name base64.b64decode base64.b64encode base64.b32decode base64.b32encode
  base64.urlsafe_b64decode base64.urlsafe_b64encode binascii.hexlify binascii.unhexlify
  binascii.crc32 bisect.bisect bisect.bisect_left bisect.bisect_right bisect.insort
  collections.Counter collections.OrderedDict collections.defaultdict collections.deque
  copy.copy copy.deepcopy csv.DictReader csv.DictWriter csv.reader csv.writer csv.QUOTE_*
  csv.field_size_limit datetime.UTC datetime.date datetime.datetime datetime.time
  datetime.timedelta datetime.timezone decimal.Decimal decimal.ROUND_* difflib.SequenceMatcher
  difflib.get_close_matches difflib.ndiff difflib.unified_diff fnmatch.fnmatch fnmatch.filter
  fractions.Fraction functools.cmp_to_key functools.partial functools.reduce hashlib.blake2b
  hashlib.md5 hashlib.sha1 hashlib.sha256 hashlib.sha512 heapq.heapify heapq.heappop heapq.heappush
  heapq.nlargest heapq.nsmallest html.escape html.unescape io.BytesIO io.StringIO itertools.*
  json.JSONDecodeError json.JSONDecoder json.dump json.dumps json.load json.loads math.*
  operator.add operator.itemgetter operator.mul os.cpu_count os.fspath os.getcwd os.linesep os.name
  os.sep os.path.abspath os.path.basename os.path.commonpath os.path.dirname os.path.expanduser
  os.path.isabs os.path.join os.path.normpath os.path.relpath os.path.sep os.path.split
  os.path.splitext pprint.pformat pprint.pp pprint.pprint random.choice random.choices
  random.randint random.random random.randrange random.sample random.seed random.shuffle
  random.uniform re.A re.ASCII re.DOTALL re.I re.IGNORECASE re.M re.MULTILINE re.S re.VERBOSE re.X
  re.compile re.error re.escape re.findall re.finditer re.fullmatch re.match re.search re.split
  re.sub re.subn shlex.join shlex.quote shlex.split statistics.fmean statistics.mean
  statistics.median statistics.mode statistics.pstdev statistics.quantiles statistics.stdev
  statistics.variance string.ascii_* string.digits string.hexdigits string.printable
  string.punctuation string.whitespace struct.calcsize struct.pack struct.unpack struct.unpack_from
  sys.argv sys.byteorder sys.executable sys.exit sys.getsizeof sys.maxsize sys.platform sys.prefix
  sys.stderr sys.stdin sys.stdout sys.version sys.version_info textwrap.dedent textwrap.fill
  textwrap.indent textwrap.shorten textwrap.wrap time.ctime time.gmtime time.localtime time.mktime
  time.monotonic time.perf_counter time.sleep time.strftime time.strptime time.time time.time_ns
  tomllib.TOMLDecodeError tomllib.load tomllib.loads unicodedata.category unicodedata.name
  unicodedata.normalize urllib.parse.parse_qs urllib.parse.parse_qsl urllib.parse.quote
  urllib.parse.quote_plus urllib.parse.unquote urllib.parse.unquote_plus urllib.parse.urlencode
  urllib.parse.urljoin urllib.parse.urlparse urllib.parse.urlsplit
  platform.python_version platform.system secrets.token_hex secrets.token_urlsafe uuid.UUID uuid.uuid4
  yaml.YAMLError yaml.dump yaml.safe_dump yaml.safe_load yaml.safe_load_all

# These may only be called, and do nothing.
called: pathlib.Path pathlib.PurePath pathlib.PurePosixPath pathlib.Path.cwd pathlib.Path.home

# These may only be called, and do no more than the lists at the end say. `Path.` marks a method.
followed: >
  open io.open glob.glob glob.iglob os.listdir os.makedirs os.mkdir os.remove os.rmdir os.stat
  os.unlink os.walk os.path.exists os.path.getmtime os.path.getsize os.path.isdir os.path.isfile
  os.path.islink os.path.realpath Path.exists Path.glob Path.group Path.is_dir Path.is_file
  Path.is_symlink Path.iterdir Path.mkdir Path.open Path.read_bytes Path.read_text Path.resolve
  Path.rglob Path.rmdir Path.stat Path.touch Path.unlink Path.write_bytes Path.write_text

# Harmless on every object that the names above can lead to.
attributes: >
  __name__ capitalize casefold center count decode encode endswith expandtabs find fromhex hex index
  isalnum isalpha isascii isdecimal isdigit isidentifier islower isnumeric isprintable isspace
  istitle isupper join ljust lower lstrip maketrans partition removeprefix removesuffix replace
  rfind rindex rjust rpartition rsplit rstrip split splitlines startswith strip swapcase title
  translate upper zfill bit_count bit_length from_bytes to_bytes is_integer imag real numerator
  denominator quantize add append appendleft clear copy difference discard elements extend
  from_iterable fromkeys get insert intersection isdisjoint issubset issuperset items keys
  most_common move_to_end pop popitem popleft remove reverse setdefault sort subtract
  symmetric_difference total union update values buffer close flush getvalue isatty read readline
  readlines seek tell write writelines fieldnames line_num writeheader writerow writerows raw_decode
  end expand findall finditer fullmatch group groupdict groups lastgroup match pattern search span
  start string sub subn astimezone combine date day days fromisoformat fromtimestamp hour
  isocalendar isoformat isoweekday microsecond min max minute month now second seconds strftime
  strptime time timestamp today total_seconds tzinfo utc utcfromtimestamp utcnow weekday year
  absolute as_posix expanduser is_absolute joinpath name parent parents parts relative_to stem
  suffix suffixes with_name with_suffix st_mode st_mtime st_size digest hexdigest ratio get_opcodes
  fragment hostname netloc path port query scheme args colno errno lineno msg pos strerror
  body end_lineno func id module names targets value major micro minor

# What calls do, whether or not the program is fully listed.
open: open io.open codecs.open gzip.open bz2.open lzma.open tarfile.open zipfile.ZipFile Path.open
glob: glob.glob glob.iglob Path.glob Path.iterdir Path.rglob
list: >
  os.listdir os.scandir os.stat os.path.exists os.path.getmtime os.path.getsize os.path.isdir
  os.path.isfile os.path.islink os.path.realpath Path.exists Path.group Path.is_dir Path.is_file
  Path.is_symlink Path.resolve Path.stat
list-tree: os.walk Path.walk
read: >
  Path.read_bytes Path.read_text dotenv.dotenv_values fileinput.input linecache.getline
  linecache.getlines numpy.load numpy.loadtxt pandas.read_* runpy.run_path
write: Path.write_bytes Path.write_text os.truncate numpy.save numpy.savetxt
append: os.chmod os.chown os.makedirs os.mkdir os.utime Path.chmod Path.mkdir Path.symlink_to Path.touch
delete: os.remove os.removedirs os.rmdir os.unlink Path.rmdir Path.unlink
delete-tree: shutil.rmtree distutils.dir_util.remove_tree
copy: shutil.copy shutil.copy2 shutil.copyfile os.link Path.copy
copy-tree: shutil.copytree
move: os.rename os.renames os.replace shutil.move Path.move Path.rename Path.replace
command: subprocess.Popen subprocess.call subprocess.check_call subprocess.check_output subprocess.run pty.spawn
words: os.execv os.execve os.execvp os.execvpe os.posix_spawn os.posix_spawnp
shell: os.popen os.system subprocess.getoutput subprocess.getstatusoutput asyncio.create_subprocess_shell
url: >
  urllib.request.Request urllib.request.urlopen urllib.request.urlretrieve requests.delete
  requests.get requests.head requests.patch requests.post requests.put httpx.delete httpx.get
  httpx.head httpx.patch httpx.post httpx.put
chdir: os.chdir
printing: >
  print exit json.dump pprint.pp pprint.pprint sys.exit sys.stderr.write sys.stdout.write
  logging.error logging.info logging.warning

# Python looks in the working folder first, for these and for the whole standard library.
other_modules: >
  _[!_]* annotationlib sitecustomize usercustomize cython_runtime sre* distutils imp formatter
# Where one of these is not installed, a plain folder can stand in for it.
optional_modules: org java yaml tomllib compression
